#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "harness/opaque.hpp"
#include "timing/span_figures.hpp"

namespace bench {

/// Fewer than tracelet's, because the slowest peer takes seconds for ten million.
inline constexpr std::int64_t peer_span_count = 1'000'000;

struct peer_loops {
  span_loop empty, integers, name;
  span_loop operators = nullptr;
};

/// A peer is a program of its own, because the threads that it starts would not survive a fork.
/// It runs the case that its argument names, and prints the figures. `dropped` is called after.
inline int run_peer(peer_loops loops, double (*dropped)(), int argc, char** argv) {
  std::string_view const wanted = argc == 2 ? argv[1] : "";
  span_loop const loop = wanted == "empty"      ? loops.empty
                         : wanted == "integers" ? loops.integers
                         : wanted == "name"     ? loops.name
                         : wanted == "operator" ? loops.operators
                                                : nullptr;
  if (loop == nullptr) {
    std::fprintf(stderr, "usage: %s empty|integers|name|operator\n", argv[0]);
    return EXIT_FAILURE;
  }
  timed_spans const timed(loop, peer_span_count);
  for (double const figure : timed.with_losses(dropped(), 0)) std::printf("%f ", figure);
  std::puts("");
  return EXIT_SUCCESS;
}

}  // namespace bench
