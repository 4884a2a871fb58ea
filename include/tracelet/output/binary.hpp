#pragma once

#include <tracelet/output/concept.hpp>

namespace tracelet::inline TRACELET_ABI {
namespace detail {
class binary_writer;
}

namespace output {

/// Our own format: the smallest and the quickest to write.
template <detail::fixed_string Pattern = "">
struct binary : detail::file_output<detail::binary_writer, ".tracelet", Pattern> {};

}
}
