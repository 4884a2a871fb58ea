#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <queue>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "trace.hpp"

namespace demo {

class thread_pool {
 public:
  using job = std::packaged_task<void()>;

  explicit thread_pool(int threads) {
    for (int number = 1; number <= threads; ++number) {
      workers_.emplace_back([this, number] {
        TRACELET_THREAD_NAME(trace, "worker " + std::to_string(number));
        for (job next = take(); next.valid(); next = take()) next();
      });
    }
  }

  /// Finishes the queued jobs first.
  ~thread_pool() {
    {
      std::scoped_lock const lock(mutex_);
      closing_ = true;
    }
    changed_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  std::future<void> submit(job work) {
    std::future<void> done = work.get_future();
    std::scoped_lock const lock(mutex_);
    jobs_.push(std::move(work));
    TRACELET_COUNTER(serving, "queued jobs", jobs_.size());
    changed_.notify_one();
    return done;
  }

 private:
  /// Empty once the pool is closing and no job is left.
  job take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return {};
    job next = std::move(jobs_.front());
    jobs_.pop();
    TRACELET_COUNTER(serving, "queued jobs", jobs_.size());
    return next;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::queue<job> jobs_;
  bool closing_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace demo
