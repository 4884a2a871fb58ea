#pragma once

#include <tracelet/filter/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace filter {

/// Makes the tracer compile to nothing.
struct null {
  static constexpr bool accepts(std::string_view /*category*/, level /*rank*/) { return false; }
};

}  // namespace filter

template <>
inline constexpr bool detail::is_null_filter<filter::null> = true;

}  // namespace TRACELET_ABI
}  // namespace tracelet
