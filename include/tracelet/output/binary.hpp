#pragma once

#include <tracelet/output/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {
class binary_writer;
}  // namespace detail

namespace output {

/// Our own format: the smallest and the quickest to write.
template <detail::fixed_string Pattern = "">
struct binary : detail::file_output<detail::binary_writer, ".tracelet", Pattern> {};

}  // namespace output
}  // namespace TRACELET_ABI
}  // namespace tracelet
