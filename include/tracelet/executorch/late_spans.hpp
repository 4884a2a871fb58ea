#pragma once

#include <optional>
#include <tracelet/executorch/runtime.hpp>

#if TRACELET_DETAIL_HAS_EXECUTORCH

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::et {

/// Records finished spans that were timed in the platform's ticks.
template <tracer_or_category T>
class late_spans {
 public:
  /// The runtime begins to call an operator or a delegate.
  void enter_call() noexcept {
    call_begin_.reset();
    if (T::recording()) call_begin_ = thread_free_from_ = runtime::pal_current_ticks();
    thread_.reset();
    device_.reset();
  }

  void leave_call() noexcept { call_begin_.reset(); }

  /// Records the present call itself, up to now.
  void record_call(label name, std::string_view provider) noexcept {
    if (call_begin_)
      record(name, name.text.view(), provider, *call_begin_, runtime::pal_current_ticks());
  }

  /// A span that fits the present call is an operator on this thread, so that it nests in the
  /// method. Any other goes on a track as a device's kernel, where it cannot break that nesting.
  void record(label name, std::string_view operation, std::string_view provider,
              std::uint64_t begin, std::uint64_t end) noexcept {
    if (!fits_thread(begin, end)) {
      if (!device_) device_.emplace(paired("ExecuTorch delegate"));
      TRACELET_TRACK_SPAN(*device_, name, begin, end);
      return;
    }
    thread_free_from_ = end;
    // The call began at some time within its tick, and a coarse one would stick out of it.
    if (begin == call_begin_ && begin < end) ++begin;
    TRACELET_TRACK_SPAN(*thread_, name, begin, end, arg<"op_name">(operation),
                        arg<"provider">(provider));
  }

 private:
  bool fits_thread(std::uint64_t begin, std::uint64_t end) noexcept {
    if (!call_begin_ || begin < thread_free_from_ || end < begin) return false;
    // Paired after a span's end, the clocks' error cannot move that end out of the call. A batch
    // shares one pairing, so that spans which touch do not come to overlap.
    if (!thread_ || paired_at_ < end) {
      if constexpr (has_engine<T>) {
        thread_.emplace(paired(on_thread{T::thread_id()}));
      } else {
        thread_.emplace(paired("ExecuTorch"));
      }
    }
    return end <= paired_at_;
  }

  track<T> paired(auto const& name) noexcept {
    et_tick_ratio_t const ns_per_tick = runtime::pal_ticks_to_ns_multiplier();
    double const ticks_per_second = 1e9 * static_cast<double>(ns_per_tick.denominator) /
                                    static_cast<double>(ns_per_tick.numerator);
    paired_at_ = runtime::pal_current_ticks();
    return {name, paired_at_, ticks_per_second};
  }

  std::optional<track<T>> thread_, device_;
  std::optional<std::uint64_t> call_begin_;
  std::uint64_t thread_free_from_ = 0, paired_at_ = 0;
};

}  // namespace detail::et
}  // namespace TRACELET_ABI
}  // namespace tracelet

#endif
