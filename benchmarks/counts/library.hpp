#pragma once

#include "harness/tally.hpp"

namespace bench {

inline constexpr std::size_t capacity = 128 * 1024 * 1024;
using trace = counted<tracelet::storage::growing<capacity>>;

/// `traced_calls`, compiled into a shared library.
void linked_calls(std::int64_t count);

}  // namespace bench
