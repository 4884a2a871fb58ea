#pragma once

#include <tracelet/base/setting_text.hpp>
#include <tracelet/io/say.hpp>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/record/services.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// How much of each tensor is recorded, and how much data a trace may hold. It needs no lock.
class tensor_budget {
 public:
  tensor_detail wanted() const noexcept {
    return static_cast<tensor_detail>(platform::load_relaxed(wanted_));
  }

  TRACELET_DETAIL_INLINE void set(tensor_detail wanted, std::uint64_t limit) noexcept {
    platform::store_relaxed(wanted_, static_cast<int>(wanted));
    platform::store_relaxed(limit_, limit);
  }

  /// Takes the value of TRACELET_TENSORS.
  TRACELET_DETAIL_COLD void read_setting(std::string_view text) noexcept {
    std::string_view budget = text;
    std::string_view const word = take_until(budget, ':');
    std::int64_t bytes = default_tensor_budget;
    // A bare number could as well mean megabytes.
    if (is_word(text, "data") ||
        (is_word(word, "data") && parse_size(trim(budget), bytes) && text.back() > '9')) {
      set(tensor_detail::data, static_cast<std::uint64_t>(bytes));
    } else if (is_word(text, "shape")) {
      set(tensor_detail::shape, 0);
    } else if (!text.empty() && !is_word(text, "statistics")) {
      say({"TRACELET_TENSORS=", text,
           TRACELET_DETAIL_TEXT(" is ignored: write shape, statistics, data, or a budget as in "
                                "data:200M")});
    }
  }

  /// An id for a tensor's bytes, or 0 if there is no room for them. A ring forgets old data by
  /// itself, so there they do not `add_up`.
  TRACELET_DETAIL_COLD std::uint64_t admit(std::uint64_t size, bool add_up) noexcept {
    std::uint64_t used = platform::load_relaxed(used_);
    do {
      if (used + size > platform::load_relaxed(limit_)) return 0;
    } while (!platform::compare_exchange(used_, used, add_up ? used + size : 0));
    return platform::add_to(ids_, 1);
  }

  /// For the next trace.
  void renew() noexcept { platform::store_relaxed(used_, 0); }

 private:
  int wanted_ = static_cast<int>(tensor_detail::statistics);
  platform::shared_u64 limit_ = default_tensor_budget, used_ = 0, ids_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
