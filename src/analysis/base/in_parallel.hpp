#pragma once

#include <deque>
#include <future>
#include <thread>
#include <type_traits>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// How many cores the work on this thread may use.
inline thread_local std::size_t own_cores = std::max(std::thread::hardware_concurrency(), 1U);

/// Calls `produce` for each number below `count`, on up to `jobs` threads, and `consume` for each
/// result in their order on this one. So the output, and the first error, are those of one thread.
/// With 0 jobs there is one for each core.
template <std::invocable<std::size_t> Produce,
          std::invocable<std::invoke_result_t<Produce, std::size_t>> Consume>
void in_parallel(std::size_t count, std::size_t jobs, Produce produce, Consume consume) {
  if (jobs == 0) jobs = own_cores;
  auto const policy = std::min(count, jobs) > 1 ? std::launch::async : std::launch::deferred;
  auto const produce_one =
      [&, share = std::max<std::size_t>(own_cores / std::clamp<std::size_t>(count, 1, jobs), 1)](
          std::size_t at) {
        own_cores = share;
        return produce(at);
      };
  std::deque<std::future<std::invoke_result_t<Produce, std::size_t>>> running;
  std::size_t started = 0;
  auto const start_more = [&] {
    for (; started < count && running.size() < jobs; ++started)
      running.push_back(std::async(policy, produce_one, started));
  };
  for (start_more(); !running.empty();) {
    auto result = running.front().get();
    running.pop_front();
    start_more();
    consume(std::move(result));
  }
}

}  // namespace tracelet::analysis
