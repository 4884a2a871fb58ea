#pragma once

#include <cstdint>

// What the test adds to the runtime: a delegate, an operator, and the platform's clock.
namespace test_backend {

inline std::uint64_t ns_per_tick = 1;
/// Makes the delegate's next call fail, with one of its events open.
inline bool fails_once = false;
/// How long the delegate's first node takes.
inline std::uint64_t first_node_us = 300;

}  // namespace test_backend
