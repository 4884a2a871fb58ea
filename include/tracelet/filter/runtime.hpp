#pragma once

#include <tracelet/filter/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace filter {

/// The run-time switch, patterns and schedule.
///
/// `Regex` is the engine for "re:" patterns, such as `std::regex`: a type made from a string, for
/// which `regex_match(first, last, regex)` is found by argument-dependent lookup.
template <bool StartsOn = true, class Regex = void>
struct runtime : detail::compound_filter {
  using switch_type = runtime;
  using regex_type = Regex;
  static constexpr bool starts_on = StartsOn;
  static constexpr bool needs_switch = true;

  static constexpr detail::verdict decide(std::string_view /*category*/, level /*rank*/) noexcept {
    return detail::verdict::ask;
  }
  TRACELET_DETAIL_INLINE static bool ask(auto const& probe) noexcept {
    return probe.passes_switch();
  }
};

}  // namespace filter
}  // namespace TRACELET_ABI
}  // namespace tracelet
