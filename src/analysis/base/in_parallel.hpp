#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <deque>
#include <future>
#include <thread>
#include <type_traits>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// Calls `produce` for each number below `count`, on up to `jobs` threads, and `consume` for each
/// result in their order on this one. So the output, and the first error, are those of one thread.
/// With 0 jobs there is one for each core.
template <std::invocable<std::size_t> Produce,
          std::invocable<std::invoke_result_t<Produce, std::size_t>> Consume>
void in_parallel(std::size_t count, std::size_t jobs, Produce produce, Consume consume) {
  if (jobs == 0) jobs = std::max(std::thread::hardware_concurrency(), 1U);
  auto const policy = std::min(count, jobs) > 1 ? std::launch::async : std::launch::deferred;
  std::deque<std::future<std::invoke_result_t<Produce, std::size_t>>> running;
  std::size_t started = 0;
  auto const start_more = [&] {
    for (; started < count && running.size() < jobs; ++started)
      running.push_back(std::async(policy, produce, started));
  };
  for (start_more(); !running.empty();) {
    auto result = running.front().get();
    running.pop_front();
    start_more();
    consume(std::move(result));
  }
}

}  // namespace tracelet::analysis
