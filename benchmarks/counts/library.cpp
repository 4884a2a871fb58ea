#include "counts/library.hpp"

#include "harness/loops.hpp"

namespace {

// A type of its own, so that the program's copy of the loop cannot stand in for this one.
struct library_trace : bench::trace {};

}  // namespace

void bench::linked_calls(std::int64_t count) { traced_calls<library_trace>(count); }
