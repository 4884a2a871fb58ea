#pragma once

#include <tracelet/filter/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace filter {

/// Compiles in these categories only. A bare tracer's is "".
template <detail::fixed_string... Names>
struct categories {
  static constexpr std::uint64_t salt = (0 + ... + detail::hash_text(Names.view()));

  static constexpr bool accepts([[maybe_unused]] std::string_view category, level /*rank*/) {
    return (... || (category == Names.view()));
  }
};

}  // namespace filter
}  // namespace TRACELET_ABI
}  // namespace tracelet
