#pragma once

#include <tracelet/platform/win32.hpp>

#if TRACELET_DETAIL_WINDOWS
#include <process.h>

#include <cstdint>
#include <cstdlib>
#include <tracelet/platform/atomic.hpp>
#include <utility>
#ifdef _UCRT
#include <corecrt_startup.h>
#endif

// A DLL writes its trace when it is detached. If the process is ending, Windows has by then killed
// all other threads, wherever they were.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// The kernel's mutex is the only one that passes on when its owner is killed. It costs a system
/// call, but no event's path takes a lock. The handle is never closed, as no engine is destroyed.
class mutex {
 public:
  void lock() const noexcept { win32::WaitForSingleObject(handle_, win32::no_timeout); }
  bool try_lock() const noexcept { return win32::WaitForSingleObject(handle_, 0) != timed_out; }
  void unlock() const noexcept { win32::ReleaseMutex(handle_); }
  static void reset() noexcept {}

 private:
  static constexpr win32::dword timed_out = 258;
  win32::handle handle_ = win32::CreateMutexW(nullptr, 0, nullptr);
};

/// `exit` parks it in its sleep, so that it is not killed halfway through a write.
class worker {
 public:
  TRACELET_DETAIL_COLD bool start(void* (*body)(void*), void* argument) noexcept {
    if (body_ == nullptr) enlist();
    body_ = body;
    argument_ = argument;
    thread_ = reinterpret_cast<win32::handle>(::_beginthreadex(nullptr, 0, &run, this, 0, nullptr));
    return thread_ != nullptr;
  }

  TRACELET_DETAIL_COLD void join() noexcept {
    if (thread_ == nullptr) return;
    std::uint32_t seen = parked;
    compare_exchange(state_, seen, asleep);
    if (!is_this_thread()) win32::WaitForSingleObject(thread_, win32::no_timeout);
    win32::CloseHandle(std::exchange(thread_, nullptr));
  }

  void wake() const noexcept { win32::SetEvent(wakeup_); }

  void sleep(std::uint64_t ns) noexcept {
    store_release(state_, asleep);
    win32::WaitForSingleObject(wakeup_, static_cast<win32::dword>(ns / 1'000'000));
    leave_sleep(win32::GetCurrentThreadId());
  }

  static void reset() noexcept {}

 private:
  // Any other state is the id of the thread, which is awake.
  static constexpr std::uint32_t asleep = 0, parked = UINT32_MAX;

  static unsigned __stdcall run(void* argument) noexcept {
    auto& self = *static_cast<worker*>(argument);
    self.leave_sleep(win32::GetCurrentThreadId());
    self.body_(self.argument_);
    store_release(self.state_, asleep);
    return 0;
  }

  bool is_this_thread() const noexcept {
    return load_relaxed(state_) == win32::GetCurrentThreadId();
  }

  void leave_sleep(std::uint32_t state) noexcept {
    for (std::uint32_t seen = asleep; !compare_exchange(state_, seen, state); seen = asleep) {
      win32::Sleep(1);
    }
  }

  TRACELET_DETAIL_COLD void enlist() noexcept {
    // FreeLibrary could not wait for the thread, whose end needs the loader's lock. So this module
    // stays until the process ends.
    constexpr win32::dword pin = 1, from_address = 4;
    win32::module_handle self = nullptr;
    win32::GetModuleHandleExW(pin | from_address, reinterpret_cast<wchar_t const*>(&newest), &self);

    while (!compare_exchange(newest, older_, this)) {
    }
    if (older_ != nullptr) return;
      // The process's list. In a DLL, `atexit` adds to the DLL's own, which runs too late.
#ifdef _UCRT
    ::_crt_atexit(&park_all);
#else
    ::_onexit([] { return park_all(), 0; });
#endif
  }

  TRACELET_DETAIL_COLD static void park_all() noexcept {
    for (worker* each = load_acquire(newest); each != nullptr; each = each->older_) {
      if (!each->is_this_thread()) each->leave_sleep(parked);
    }
  }

  static inline constinit worker* newest = nullptr;
  worker* older_ = nullptr;
  void* (*body_)(void*) = nullptr;
  void* argument_ = nullptr;
  win32::handle thread_ = nullptr;
  win32::handle wakeup_ = win32::CreateEventW(nullptr, 0, 0, nullptr);
  std::uint32_t state_ = asleep;
};

inline void yield() noexcept { win32::Sleep(0); }

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
