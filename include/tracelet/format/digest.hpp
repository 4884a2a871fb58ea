#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <tracelet/base/compiler.hpp>
#include <tracelet/event/event.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A hash of everything given to it, in order. Changing any one number or byte changes it.
struct digest {
  std::uint64_t value = 0;

  constexpr digest& add(std::uint64_t number) noexcept {
    value = (value + number + 1) * 0x9E3779B97F4A7C15;
    value ^= value >> 32;
    return *this;
  }
  constexpr digest& add(std::string_view text) noexcept {
    std::uint64_t word = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      word = word << 8 | static_cast<unsigned char>(text[at]);
      if (at % 8 == 7) add(word);
    }
    return add(word).add(text.size());
  }
};

/// Notices which parts of a streamed trace's `trace_info` have to be written again.
class info_changes {
 public:
  TRACELET_DETAIL_COLD bool in_numbers(trace_info const& info) noexcept {
    digest now;
    now.add(static_cast<std::uint64_t>(info.base_time_ns))
        .add(static_cast<std::uint64_t>(info.rank))
        .add(info.dropped_events)
        .add(info.overwritten_events)
        .add(std::bit_cast<std::uint64_t>(info.clock_cost_ns))
        .add(std::bit_cast<std::uint64_t>(info.clock_resolution_ns))
        .add(info.truncated ? 1U : 0U);
    return note_change(numbers_, now);
  }

  TRACELET_DETAIL_COLD bool in_details(trace_info const& info) noexcept {
    digest now;
    now.add(info.details.size());
    for (field const& f : info.details) {
      now.add(static_cast<std::uint64_t>(f.kind)).add(f.key).add(f.bits).add(f.text);
    }
    return note_change(details_, now);
  }

 private:
  static bool note_change(digest& last, digest now) noexcept {
    bool const changed = last.value != now.value;
    last = now;
    return changed;
  }

  digest numbers_, details_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
