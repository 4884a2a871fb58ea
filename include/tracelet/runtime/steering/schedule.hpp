#pragma once

#include <cerrno>
#include <cstdint>
#include <string_view>
#include <tracelet/base/setting_text.hpp>
#include <tracelet/base/status.hpp>
#include <tracelet/base/text_buffer.hpp>
#include <tracelet/base/types.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Which steps are recorded. After `skip` steps come cycles of `wait` idle ones, `warmup` that are
/// recorded and thrown away, and `active` that go into one file. `repeat` counts the cycles; with 0
/// they never end.
struct schedule {
  enum class phase { idle, warmup, active };

  std::int64_t skip = 0, wait = 0, warmup = 0, active = 0, repeat = 0;

  constexpr bool is_set() const noexcept { return active != 0; }

  /// Without a schedule every step is active.
  TRACELET_DETAIL_COLD constexpr phase phase_of(std::int64_t step) const noexcept {
    if (!is_set()) return phase::active;
    step -= skip;
    if (step < 0 || (repeat != 0 && step / cycle() >= repeat)) return phase::idle;
    step %= cycle();
    return step < wait ? phase::idle : step < wait + warmup ? phase::warmup : phase::active;
  }

  constexpr std::int64_t first_active_step() const noexcept { return skip + wait + warmup; }

  TRACELET_DETAIL_INLINE constexpr bool ends_window(std::int64_t step) const noexcept {
    return is_set() && phase_of(step) == phase::active && (step - skip + 1) % cycle() == 0;
  }

  /// Reads text such as "skip=100,warmup=1,active=10,repeat=1". Empty text is no schedule.
  [[nodiscard]] TRACELET_DETAIL_COLD bool parse(std::string_view text) noexcept {
    // The last is PyTorch's name for the first.
    text_parts const keys = {"skip", "wait", "warmup", "active", "repeat", "skip_first"};
    std::int64_t* const values[] = {&skip, &wait, &warmup, &active, &repeat, &skip};
    std::string_view given[std::size(values)];
    if (!split_setting(text, keys, given)) return false;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (!given[i].empty() && !parse_count(given[i], *values[i])) return false;
    }
    return is_set() || trim(text).empty();
  }

  TRACELET_DETAIL_COLD static checked_status refusal(std::string_view text) noexcept {
    checked_status result(EINVAL);
    ignore_exceptions([&] {
      constexpr std::string_view fix = TRACELET_DETAIL_TEXT(
          ": write active=N, at least 1, and any of skip=N, wait=N, warmup=N and repeat=N, "
          "separated "
          "by commas");
      text_buffer const message{TRACELET_DETAIL_TEXT("bad schedule "), "'", text, "'", fix};
      result = {EINVAL, message};
    });
    return result;
  }

 private:
  constexpr std::int64_t cycle() const noexcept { return wait + warmup + active; }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
