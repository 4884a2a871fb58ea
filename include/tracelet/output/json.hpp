#pragma once

#include <tracelet/output/concept.hpp>

namespace tracelet::inline TRACELET_ABI {
namespace detail {
class json_writer;
}

namespace output {

/// Chrome's JSON format, which every viewer reads.
template <detail::fixed_string Pattern = "">
struct json : detail::file_output<detail::json_writer, ".json", Pattern> {};

}
}
