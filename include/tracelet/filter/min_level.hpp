#pragma once

#include <tracelet/filter/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace filter {

/// Compiles in the categories of this level and above.
template <level Least>
struct min_level {
  static constexpr bool accepts(std::string_view /*category*/, level rank) { return rank >= Least; }
};

}  // namespace filter
}  // namespace TRACELET_ABI
}  // namespace tracelet
