#pragma once

#include <tracelet/output/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {
class perfetto_writer;
}  // namespace detail

namespace output {

/// Perfetto's own protobuf format.
template <detail::fixed_string Pattern = "">
struct perfetto : detail::file_output<detail::perfetto_writer, ".pftrace", Pattern> {};

}  // namespace output
}  // namespace TRACELET_ABI
}  // namespace tracelet
