#pragma once

// How a site asks its filter.

#include <concepts>
#include <string_view>
#include <tracelet/base/types.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

enum class level { debug, info, important };

namespace detail {

template <class F>
concept decides_at_compile_time = requires(std::string_view category, level rank) {
  { F::accepts(category, rank) } -> std::same_as<bool>;
};

template <class F>
concept decides_at_run_time = requires(std::string_view name, std::string_view category) {
  { F::passes(name, category) }
  noexcept->std::same_as<bool>;
};

/// The base of our filters that are made of others, or need the tracer's switch. They have
/// `decide`, `ask`, `switch_type` and `needs_switch`, as the functions below describe them.
struct compound_filter {};

template <class F>
concept compound = std::derived_from<F, compound_filter>;

template <class F>
concept any_filter = decides_at_compile_time<F> || decides_at_run_time<F> || compound<F>;

enum class verdict { never, ask, always };

template <any_filter F>
constexpr verdict decide(std::string_view category, level rank) noexcept {
  if constexpr (compound<F>) {
    return F::decide(category, rank);
  } else {
    if constexpr (decides_at_compile_time<F>) {
      if (!F::accepts(category, rank)) return verdict::never;
    }
    return decides_at_run_time<F> ? verdict::ask : verdict::always;
  }
}

template <any_filter F>
TRACELET_DETAIL_INLINE bool ask_at_run_time([[maybe_unused]] auto const& probe) noexcept {
  if constexpr (compound<F>) {
    return F::ask(probe);
  } else if constexpr (decides_at_run_time<F>) {
    return F::passes(probe.name(), probe.category());
  } else {
    return true;
  }
}

/// Whether the event that `probe` describes is recorded. A probe `varies` if its category is known
/// only at run time, as in C.
template <any_filter F, class Probe>
TRACELET_DETAIL_INLINE bool ask([[maybe_unused]] Probe const& probe) noexcept {
  if constexpr (requires { Probe::varies; }) {
    verdict const known = decide<F>(probe.category(), Probe::rank);
    return known == verdict::ask ? ask_at_run_time<F>(probe) : known == verdict::always;
  } else if constexpr (constexpr verdict known = decide<F>(Probe::category(), Probe::rank);
                       known == verdict::ask) {
    return ask_at_run_time<F>(probe);
  } else {
    return known == verdict::always;
  }
}

/// The `filter::runtime` in `F`, or `void`.
template <class F>
struct switch_in : std::type_identity<void> {};
template <compound F>
struct switch_in<F> : std::type_identity<typename F::switch_type> {};
template <class F>
using switch_in_t = typename switch_in<F>::type;

/// Whether nothing passes while the switch is off.
template <class F>
inline constexpr bool needs_switch = false;
template <compound F>
inline constexpr bool needs_switch<F> = F::needs_switch;

/// Whether nothing ever passes, so that the tracer compiles to nothing.
template <class F>
inline constexpr bool is_null_filter = false;

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
