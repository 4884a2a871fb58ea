#pragma once

#include <tracelet/filter/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class... Filters>
struct made_of : compound_filter {
  static_assert((... && filter_policy<Filters>),
                "tracelet: all_of, any_of and none_of take filters. A filter needs 'static "
                "constexpr bool accepts(std::string_view category, level)' or 'static bool "
                "passes(std::string_view name, std::string_view category) noexcept'.");

  using switch_type = first_present_t<switch_in_t<Filters>...>;
  static constexpr std::uint64_t salt = type_hash<Filters...>();

  static constexpr std::size_t count([[maybe_unused]] verdict wanted,
                                     [[maybe_unused]] std::string_view category,
                                     [[maybe_unused]] level rank) noexcept {
    return (0U + ... + (detail::decide<Filters>(category, rank) == wanted ? 1U : 0U));
  }
  /// `then` if any part says `decisive`, `otherwise` if none can, and else they must be asked.
  static constexpr verdict combine(verdict decisive, verdict then, verdict otherwise,
                                   std::string_view category, level rank) noexcept {
    if (count(decisive, category, rank) != 0) return then;
    return count(verdict::ask, category, rank) != 0 ? verdict::ask : otherwise;
  }
};

}  // namespace detail

namespace filter {

/// Passes what all its filters pass. They are asked in order.
template <class... Filters>
struct all_of : detail::made_of<Filters...> {
  static constexpr bool needs_switch = (... || detail::needs_switch<Filters>);

  static constexpr detail::verdict decide(std::string_view category, level rank) noexcept {
    using detail::verdict;
    return all_of::combine(verdict::never, verdict::never, verdict::always, category, rank);
  }
  TRACELET_DETAIL_INLINE static bool ask(auto const& probe) noexcept {
    return (... && detail::ask<Filters>(probe));
  }
};

/// Passes what any of its filters passes.
template <class... Filters>
struct any_of : detail::made_of<Filters...> {
  static constexpr bool needs_switch = (... && detail::needs_switch<Filters>);

  static constexpr detail::verdict decide(std::string_view category, level rank) noexcept {
    using detail::verdict;
    return any_of::combine(verdict::always, verdict::always, verdict::never, category, rank);
  }
  TRACELET_DETAIL_INLINE static bool ask(auto const& probe) noexcept {
    return (... || detail::ask<Filters>(probe));
  }
};

/// Passes what none of its filters passes. With one filter, its negation.
template <class... Filters>
struct none_of : detail::made_of<Filters...> {
  static constexpr bool needs_switch = false;

  static constexpr detail::verdict decide(std::string_view category, level rank) noexcept {
    using detail::verdict;
    return none_of::combine(verdict::always, verdict::never, verdict::always, category, rank);
  }
  TRACELET_DETAIL_INLINE static bool ask(auto const& probe) noexcept {
    return !(... || detail::ask<Filters>(probe));
  }
};

}  // namespace filter

namespace detail {

template <class... Filters>
inline constexpr bool is_null_filter<filter::all_of<Filters...>> = (... || is_null_filter<Filters>);
template <class... Filters>
inline constexpr bool is_null_filter<filter::any_of<Filters...>> = (... && is_null_filter<Filters>);

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
