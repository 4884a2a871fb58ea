#pragma once

#include <tracelet/filter/concept.hpp>

namespace tracelet::inline TRACELET_ABI::filter {

/// Records everything, with no check at all.
struct all {
  static constexpr bool accepts(std::string_view /*category*/, level /*rank*/) { return true; }
};

}
