#pragma once

#include <tracelet/output/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {
class json_writer;
}  // namespace detail

namespace output {

/// Chrome's JSON format, which every viewer reads.
template <detail::fixed_string Pattern = "">
struct json : detail::file_output<detail::json_writer, ".json", Pattern> {};

}  // namespace output
}  // namespace TRACELET_ABI
}  // namespace tracelet
