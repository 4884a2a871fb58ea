#pragma once

#include <tracelet/platform/system.hpp>

#if !TRACELET_DETAIL_POSIX && !TRACELET_DETAIL_WINDOWS
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <tracelet/base/attempt.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

struct mutex : std::mutex {
  static void reset() noexcept {}
};

class worker {
 public:
  bool start(void* (*body)(void*), void* argument) noexcept {
    return static_cast<bool>(attempt([&] { thread_ = std::thread(body, argument); }));
  }

  void join() noexcept {
    if (thread_.joinable()) thread_.join();
  }

  void wake() noexcept {
    std::scoped_lock const lock(mutex_);
    woken_ = true;
    wakeup_.notify_one();
  }

  void sleep(std::uint64_t ns) noexcept {
    std::unique_lock lock(mutex_);
    if (!woken_) wakeup_.wait_for(lock, std::chrono::nanoseconds(ns));
    woken_ = false;
  }

  static void reset() noexcept {}

 private:
  std::thread thread_;
  std::mutex mutex_;
  std::condition_variable wakeup_;
  bool woken_ = false;
};

inline void yield() noexcept { std::this_thread::yield(); }

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
