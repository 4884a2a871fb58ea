#pragma once

#include <tracelet/filter/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace filter {

/// Records everything, with no check at all.
struct all {
  static constexpr bool accepts(std::string_view /*category*/, level /*rank*/) { return true; }
};

}  // namespace filter
}  // namespace TRACELET_ABI
}  // namespace tracelet
