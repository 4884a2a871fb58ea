#pragma once

#include <string_view>
#include <tracelet/event/field.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A detail of each trace from a mapped file, which a program removes when it finishes.
inline constexpr field unfinished_run{field_kind::boolean, "unfinished_run", 1};

/// A detail of a trace that had events which could not be read.
inline constexpr std::string_view left_out_key = "events_without_time";

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
