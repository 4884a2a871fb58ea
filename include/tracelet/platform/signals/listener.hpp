#pragma once

#include <tracelet/platform/system.hpp>

#include <cerrno>
#include <tracelet/base/settings.hpp>
#include <tracelet/platform/signals/inbox.hpp>
#include <tracelet/platform/thread.hpp>

#if TRACELET_DETAIL_POSIX
#include <tracelet/platform/large_files.hpp>
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

enum class signal_request { flip, dump, end };

#if TRACELET_DETAIL_POSIX

class signal_listener;

/// One for the process, as far as its modules share symbols.
struct TRACELET_DETAIL_SHARED signal_state {
  static inline constinit signal_inbox inbox{};
  static inline constinit mutex listing, answering;  // the second is held while listeners run
  static inline constinit signal_listener* newest = nullptr;
  static inline constinit signal_listener* serving =
      nullptr;  // whose thread and handler are in use
  static inline constinit std::uint32_t flips_done = 0, dumps_done = 0;
  static inline constinit pid_t process = 0;  // which the locks belong to
};

/// A tracer's part in the handling of signals. All are told when a signal ends the process, and
/// those that `listen` get the other requests too. They are answered on a thread of their own.
class signal_listener : signal_state {
 public:
  TRACELET_DETAIL_INLINE void enlist() noexcept {
    lock const held(listing);
    process = ::getpid();
    older_ = newest;
    store_release(newest, this);
  }

  /// Returns an errno value.
  TRACELET_DETAIL_INLINE int listen() noexcept {
    lock const held(listing);
    store_relaxed(listens_, true);
    return serving != nullptr || serve() ? 0 : EAGAIN;
  }

  /// When the program exits, or this module is unloaded.
  TRACELET_DETAIL_COLD void leave() noexcept {
    if (is_serving_thread()) {  // a callback has called `exit`
      if (int const number = inbox.ending_signal()) signal_inbox::die_by(number);
      return;
    }
    {
      lock const idle(answering);
      end_if_asked();
      lock const held(listing);
      signal_listener** link = &newest;
      while (*link != nullptr && *link != this) link = &(*link)->older_;
      if (*link == this) store_release(*link, older_);
      if (serving != this) return;
      stop_serving();
    }
    inbox.post();
    ::pthread_join(thread_, nullptr);
    lock const held(listing);
    for (signal_listener* other = newest; other != nullptr && serving == nullptr;
         other = other->older_) {
      if (other->listens_) other->serve();
    }
  }

  TRACELET_DETAIL_COLD void in_child() noexcept {
    if (process != ::getpid()) {
      process = ::getpid();
      listing.reset();
      answering.reset();
    }
    if (serving == this && !serve()) stop_serving();
  }

 protected:
  ~signal_listener() = default;

 private:
  virtual void answer(signal_request request) noexcept = 0;

  TRACELET_DETAIL_COLD static void handle(int number) noexcept {
    int const host_errno = errno;
    inbox.receive(number);
    errno = host_errno;
  }

  /// A signal that the program handles or ignores is left to it.
  TRACELET_DETAIL_COLD static void replace_handlers(void (*from)(int), void (*to)(int)) noexcept {
    for (int const number : signal_inbox::numbers) {
      struct sigaction action {};
      if (::sigaction(number, nullptr, &action) != 0 || action.sa_handler != from) continue;
      action.sa_handler = to;
      action.sa_flags = SA_RESTART | SA_NODEFER | SA_ONSTACK;
      sigemptyset(&action.sa_mask);
      ::sigaction(number, &action, nullptr);
    }
  }

  /// Virtual, so that the thread and the handler are code of this listener's module.
  TRACELET_DETAIL_COLD virtual bool serve() noexcept {
    if (inbox.reader != ::getpid()) {
      flips_done = dumps_done = 0;
      inbox.open();
    }
    store_release(serving, this);
    if (start_thread(thread_, &run, this)) {
      replace_handlers(SIG_DFL, &handle);
      return true;
    }
    store_release(serving, nullptr);
    return false;
  }

  TRACELET_DETAIL_INLINE static void stop_serving() noexcept {
    replace_handlers(&handle, SIG_DFL);
    store_release(serving, nullptr);
  }

  TRACELET_DETAIL_INLINE static bool is_serving_thread() noexcept {
    lock const held(listing);
    return serving != nullptr && ::pthread_equal(serving->thread_, ::pthread_self()) != 0;
  }

  TRACELET_DETAIL_COLD static void* run(void* self) noexcept {
    while (load_acquire(serving) == self && !is_last_thread()) {
      inbox.wait();
      lock const held(answering);
      for (; flips_done != load_relaxed(inbox.flips); ++flips_done) tell_all(signal_request::flip);
      if (std::uint32_t const dumps = load_relaxed(inbox.dumps); dumps != dumps_done) {
        dumps_done = dumps;
        tell_all(signal_request::dump);
      }
      end_if_asked();
    }
    return nullptr;
  }

  TRACELET_DETAIL_COLD static void tell_all(signal_request request) noexcept {
    for (signal_listener* each = load_acquire(newest); each != nullptr;
         each = load_acquire(each->older_)) {
      if (request == signal_request::end || load_relaxed(each->listens_)) each->answer(request);
    }
  }

  TRACELET_DETAIL_COLD static void end_if_asked() noexcept {
    if (int const number = inbox.ending_signal()) {
      tell_all(signal_request::end);
      signal_inbox::die_by(number);
    }
  }

  /// This thread must not keep alive a process whose main thread has left by `pthread_exit`. Linux
  /// then has no executable for it, but still lists that thread, as well as "." and "..".
  TRACELET_DETAIL_INLINE static bool is_last_thread() noexcept {
    file_info info{};
    char first = 0;
    return look_up("/proc/self/task", info) && info.st_nlink == 4 &&
           ::readlink("/proc/self/exe", &first, 1) < 0 && errno == ENOENT;
  }

  signal_listener* older_ = nullptr;
  pthread_t thread_{};
  bool listens_ = false;
};

#else

class signal_listener {
 public:
  static void enlist() noexcept {}
  static int listen() noexcept { return ENOTSUP; }
  static void leave() noexcept {}
  static void in_child() noexcept {}

 protected:
  ~signal_listener() = default;

 private:
  virtual void answer(signal_request request) noexcept = 0;
};

#endif

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
