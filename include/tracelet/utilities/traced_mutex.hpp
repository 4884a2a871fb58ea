#pragma once

#include <tracelet/platform/single_thread.hpp>
#include <tracelet/tracer.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// `Site` names the span of a wait.
template <class Site, class Source, class Mutex>
class recording_mutex : public Mutex {
 public:
  using Mutex::Mutex;

  TRACELET_DETAIL_INLINE void lock() {
    // Before the lock, whose atomic instruction would make these loads wait.
    std::uint32_t const id = own_id();
    // Locking is quicker than trying, and far quicker where glibc knows that there is no other
    // thread.
    if (platform::is_single_threaded() || (id == 0 && !is_image)) {
      Mutex::lock();
    } else if (!Mutex::try_lock()) [[unlikely]] {
      wait([this] { return this->Mutex::lock(), true; });
    }
    platform::store_relaxed(holder_, id);
  }

  TRACELET_DETAIL_INLINE bool try_lock() { return hold(Mutex::try_lock()); }

  bool try_lock_for(auto const& time) requires requires(Mutex& bare) { bare.try_lock_for(time); }
  {
    return hold(Mutex::try_lock() || wait([&] { return Mutex::try_lock_for(time); }));
  }

  bool try_lock_until(auto const& time) requires requires(Mutex& bare) {
    bare.try_lock_until(time);
  }
  {
    return hold(Mutex::try_lock() || wait([&] { return Mutex::try_lock_until(time); }));
  }

  TRACELET_DETAIL_INLINE void lock_shared() requires requires(Mutex& bare) { bare.lock_shared(); }
  {
    if (!Mutex::try_lock_shared()) [[unlikely]] {
      wait([this] { return this->Mutex::lock_shared(), true; });
    }
    hold(true);
  }

  TRACELET_DETAIL_INLINE bool try_lock_shared() requires requires(Mutex& bare) {
    bare.try_lock_shared();
  }
  { return hold(Mutex::try_lock_shared()); }

  bool try_lock_shared_for(auto const& time) requires requires(Mutex& bare) {
    bare.try_lock_shared_for(time);
  }
  {
    return hold(Mutex::try_lock_shared() || wait([&] { return Mutex::try_lock_shared_for(time); }));
  }

  bool try_lock_shared_until(auto const& time) requires requires(Mutex& bare) {
    bare.try_lock_shared_until(time);
  }
  {
    return hold(Mutex::try_lock_shared() ||
                wait([&] { return Mutex::try_lock_shared_until(time); }));
  }

 private:
  using trace = typename Source::trace;

  static constexpr bool is_image = Source::policies::plan.is_image();  // which has no threads' ids

  /// 0 if this thread has not recorded, and would not now.
  TRACELET_DETAIL_INLINE static std::uint32_t own_id() noexcept {
    if constexpr (is_image) {
      return 0;
    } else {
      std::uint32_t const id = trace::block()->tid;
      return id != 0 || !Site::passes() ? id : thread_id();
    }
  }

  /// Notes this thread as the holder. Unlocking leaves that, and so costs nothing.
  TRACELET_DETAIL_INLINE bool hold(bool is_taken) noexcept {
    if (is_taken) platform::store_relaxed(holder_, own_id());
    return is_taken;
  }

  TRACELET_DETAIL_NOINLINE static std::uint32_t thread_id() noexcept {
    if constexpr (is_image) {
      return 0;
    } else {
      return trace::is_busy() ? 0 : trace::template request<&services::thread_id>();
    }
  }

  TRACELET_DETAIL_NOINLINE bool wait(auto take) {
    if (!Site::passes()) return take();
    typename Source::span waiting;
    std::uint32_t const holder = other_holder();
    holder != 0 ? Site::span(waiting, arg_in<Site, "holder">(holder)) : Site::span(waiting);
    bool const is_taken = take();
    std::uint32_t const last = Site::is_open(waiting) ? other_holder() : 0;
    // The holder may have been just about to say so.
    if (holder == 0 && last != 0) Site::annotate(waiting, arg_in<Site, "holder">(last));
    // A thread that took it in between without waiting has left no other sign.
    if (is_taken && last != 0) Site::annotate(waiting, arg_in<Site, "last_holder">(last));
    return is_taken;
  }

  std::uint32_t other_holder() const noexcept {
    std::uint32_t const holder = platform::load_relaxed(holder_);
    return holder != 0 && holder != thread_id() ? holder : 0;
  }

  std::uint32_t holder_ = 0;  // the last thread to take it
};

}  // namespace detail

/// A `Mutex` that records a span of the category "lock" when it has to wait, with the first and
/// the last holder's thread. If `T` is null, it is `Mutex` itself.
template <class T, detail::fixed_string Name, class Mutex>
using traced_mutex = std::conditional_t<
    T::enabled && category<T, "lock">::enabled,
    detail::recording_mutex<detail::site_for<typename category<T, "lock">::source, Name, "", 0>,
                            typename category<T, "lock">::source, Mutex>,
    Mutex>;

}  // namespace TRACELET_ABI
}  // namespace tracelet
