#pragma once

#include <cstdint>
#include <new>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/platform/process.hpp>
#include <tracelet/platform/thread.hpp>
#include <tracelet/record/services.hpp>
#include <tracelet/record/thread_locals.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The place of one `flush_hook`. None is ever freed, since a write may be walking the list.
struct hook_entry {
  static constexpr std::uintptr_t idle = 0, vacant = 1;

  hook_entry* older;
  std::uintptr_t user;  // one of the above, or the thread that has entered
  std::uint32_t pid;
  flush_call call;

  /// Waits for any other thread. False if there is no hook.
  TRACELET_DETAIL_INLINE bool enter(std::uintptr_t self) noexcept {
    for (std::uintptr_t seen = idle; !platform::compare_exchange(user, seen, self); seen = idle) {
      if (seen == vacant) return false;
      platform::yield();
    }
    return true;
  }
};

/// What runs before a write. Its functions are called outside the tracer, so that a hook may
/// record.
class flush_hooks {
 public:
  TRACELET_DETAIL_INLINE void run(thread_locals const& thread) noexcept {
    auto const self = reinterpret_cast<std::uintptr_t>(&thread);
    hook_entry* const newest = platform::load_acquire(newest_);
    // A hook that dumps runs no others, or two such could wait for each other.
    for (hook_entry const* hook = newest; hook != nullptr; hook = hook->older) {
      if (platform::load_relaxed(hook->user) == self) return;
    }
    for (hook_entry* hook = newest; hook != nullptr; hook = hook->older) {
      if (!hook->enter(self)) continue;
      hook->call.function(hook->call.context);
      std::uintptr_t seen = self;  // unless it has removed itself
      platform::compare_exchange(hook->user, seen, hook_entry::idle);
    }
  }

  /// In a forked child: what the hooks hold is the parent's.
  void forget() noexcept { newest_ = nullptr; }

  /// Null if there is no memory.
  hook_entry* add(flush_call call, thread_locals const& thread) noexcept {
    auto const self = reinterpret_cast<std::uintptr_t>(&thread);
    hook_entry* hook = platform::load_acquire(newest_);
    for (; hook != nullptr; hook = hook->older) {
      std::uintptr_t seen = hook_entry::vacant;
      if (platform::compare_exchange(hook->user, seen, self)) break;
    }
    if (hook == nullptr) {
      hook = new (std::nothrow) hook_entry{nullptr, self, platform::process_id(), {}};
      if (hook == nullptr) return nullptr;
      while (!platform::compare_exchange(newest_, hook->older, hook)) continue;
    }
    hook->call = call;
    platform::store_release(hook->user, hook_entry::idle);
    return hook;
  }

  static void remove(hook_entry& hook, bool runs_once_more, thread_locals const& thread) noexcept {
    auto const self = reinterpret_cast<std::uintptr_t>(&thread);
    if (hook.pid != platform::process_id()) return;
    if (platform::load_relaxed(hook.user) != self && hook.enter(self) && runs_once_more)
      hook.call.function(hook.call.context);
    platform::store_release(hook.user, hook_entry::vacant);
  }

 private:
  hook_entry* newest_ = nullptr;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
