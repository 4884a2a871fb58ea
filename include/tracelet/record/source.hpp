#pragma once

#include <tracelet/base/function_names.hpp>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/record/arg.hpp>
#include <tracelet/record/asking/judge.hpp>
#include <tracelet/record/asking/verdict.hpp>
#include <tracelet/record/scope.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// One copy of a string in each module. A template argument's own object would be exported.
template <fixed_string Text>
struct TRACELET_DETAIL_LOCAL constant_text {
  static constexpr auto value = Text;
};

template <fixed_string Text>
TRACELET_DETAIL_INLINE constexpr std::string_view text_of() noexcept {
  constexpr std::size_t size = Text.view().size();
  return {constant_text<Text>::value.text, size};
}

/// A bare tracer's category.
struct no_category {
  static constexpr fixed_string category_name = "";
  static constexpr level category_rank = level::info;
};

/// Where a macro's events come from: a trace and a category, which its filter compiles in. The
/// category is a type, because nvcc cannot write out a string that one template gave to another.
template <class Policies, class Category = no_category>
struct source {
  using policies = Policies;
  using trace = trace_access<typename Policies::key>;
  using scope = detail::scope<Policies>;
  using dynamic_scope = detail::dynamic_scope<Policies>;
  using span = detail::span<Policies, source>;
  using dynamic_span = detail::dynamic_span<Policies, source>;
  using async_span = detail::async_span<Policies, source>;

  using result = bool;

  static constexpr bool active = true;
  static constexpr level rank = Category::category_rank;
  static constexpr auto category_name = Category::category_name;
  TRACELET_DETAIL_INLINE static constexpr std::string_view category() noexcept {
    return text_of<category_name>();
  }
};

struct null_source {
  using scope = null_scope;
  using dynamic_scope = null_scope;
  using span = null_scope;
  using dynamic_span = null_scope;
  using async_span = null_scope;
  using result = null_scope;
  static constexpr bool active = false;
};

template <class Policies>
constexpr bool is_compiled_in(std::string_view category, level rank) noexcept {
  return decide<typename Policies::filter>(category, rank) != verdict::never;
}

/// One for each category, which keeps a site's cold part short.
template <class Source>
TRACELET_DETAIL_NOINLINE bool judge_in(std::uint32_t& verdict, char const* name) noexcept {
  return judge<typename Source::trace>::again(verdict, name, Source::category());
}

/// What filters are asked about an event with a constant name.
template <class Source, fixed_string Name>
struct TRACELET_DETAIL_LOCAL named_probe : Source {
  static inline constinit std::uint32_t known = unjudged;

  TRACELET_DETAIL_INLINE static constexpr std::string_view name() noexcept {
    constexpr std::size_t start =
        function_names(Name.view()).is_function() ? function_names::header_size : 0;
    constexpr std::size_t size = function_names(Name.view()).name().size();
    return {constant_text<Name>::value.text + start, size};
  }

  TRACELET_DETAIL_INLINE static bool passes_switch() noexcept {
    return judge<typename Source::trace>::constant_name(known, named_probe{});
  }
  TRACELET_DETAIL_INLINE static bool judge_again() noexcept {
    return judge_in<Source>(known, constant_text<Name>::value.text);
  }
};

/// The same for a name given at run time. Its verdict is that of the category.
template <class Source>
struct TRACELET_DETAIL_LOCAL dynamic_probe : Source {
  static inline constinit std::uint32_t known = unjudged;
  static constexpr std::string_view category_text = Source::category();
  label given;

  /// False where no name could pass, so that the name need not be evaluated.
  TRACELET_DETAIL_INLINE static constexpr bool may_pass() noexcept {
    if (TRACELET_DETAIL_IS_CONSTANT_EVALUATED()) return false;
    return !needs_switch<typename Source::policies::filter> ||
           place_gate(Source::trace::gate(), known) != platform::order::less;
  }

  TRACELET_DETAIL_INLINE std::string_view name() const noexcept { return text_of(given); }

  TRACELET_DETAIL_INLINE bool passes_switch() const noexcept {
    return judge<typename Source::trace>::any_name(known, given, category_text);
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
