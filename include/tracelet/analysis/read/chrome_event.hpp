#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tracelet/analysis/read/chrome_ids.hpp>
#include <tracelet/analysis/read/numbers.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/analysis/value_text.hpp>
#include <tracelet/event/event.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A number for each key of up to 8 letters, to switch on.
constexpr std::uint64_t key_code(std::string_view key) noexcept {
  if (key.size() > 8 || key.starts_with('\0')) return 0;
  std::uint64_t packed = 0;
  for (char const c : key) packed = packed << 8U | static_cast<unsigned char>(c);
  return packed;
}

/// The members of one event of Chrome's format, as written. A missing or null one is empty.
struct chrome_event {
  explicit chrome_event(std::uint64_t file_offset) noexcept : offset(file_offset) {}

  chrome_event(field_list members, std::uint64_t file_offset) : offset(file_offset) {
    for (std::size_t at = 0, next = 0; at < members.size(); at = next) {
      next = skip_value(members, at);
      set_text(members[at].key, members[at].text);
      set_other(members.subspan(at, next - at));
    }
  }

  /// A number is given as its digits.
  TRACELET_DETAIL_INLINE void set_text(std::string_view key, std::string_view text) noexcept {
    switch (key_code(key)) {
      case key_code("ph"): ph = text; break;
      case key_code("name"): name = text; break;
      case key_code("cat"): cat = text; break;
      case key_code("ts"): ts = text; break;
      case key_code("dur"): dur = text; break;
      case key_code("tts"): tts = text; break;
      case key_code("tdur"): tdur = text; break;
      case key_code("pid"): pid = text; break;
      case key_code("tid"): tid = text; break;
      case key_code("id"): id = text; break;
      case key_code("scope"): scope = text; break;
      case key_code("s"): s = text; break;
      case key_code("bp"): bp = text; break;
      case key_code("bind_id"): bind_id = text; break;
      default: break;
    }
  }

  void set_other(field_list member) noexcept {
    switch (key_code(member[0].key)) {
      case key_code("args"): args = members_of(member); break;
      case key_code("id2"): id2 = members_of(member); break;
      case key_code("flow_in"): flow_in = member[0].bits != 0; break;
      case key_code("flow_out"): flow_out = member[0].bits != 0; break;
      default: break;
    }
  }

  /// `text` is `ts` or `dur`. Nothing if it is missing or not finite, or with a `fault`.
  TRACELET_DETAIL_INLINE std::optional<std::int64_t> nanoseconds(std::string_view text,
                                                                 std::int64_t least,
                                                                 std::int64_t most) {
    if (auto const time_ns = parse_thousandths(text); time_ns && *time_ns <= most) return *time_ns;
    return unusual_nanoseconds(text, least, most);
  }

  TRACELET_DETAIL_NOINLINE std::optional<std::int64_t> unusual_nanoseconds(std::string_view text,
                                                                           std::int64_t least,
                                                                           std::int64_t most) {
    text = trim(text);
    std::optional<std::int64_t> const time_ns = parse_scaled(text, 3);
    if (time_ns && *time_ns >= least && *time_ns <= most) return time_ns;
    bool const number = split_decimal(text).has_value();
    if (text.empty() || (!number && parse_real(text))) return std::nullopt;
    fault = join({"the event's time \"", cut_text(text, 40), "\" is ",
                  number ? "out of range; times are in microseconds" : "not a number"});
    return std::nullopt;
  }

  /// The number that matches the parts of a flow or of an async span.
  std::uint64_t matching_id(std::uint32_t process) const {
    std::uint64_t const named = scope.empty() ? 0 : fingerprint(0, scope);
    if (id2.empty()) return event_id(id, named);
    bool const local = id2.front().key == "local";
    return event_id(value_text(id2, id2.front()), local ? named + process + 1 : named);
  }

  std::uint64_t offset;
  std::string_view ph, name, cat, ts, dur, tts, tdur, pid, tid, id, scope, s, bp, bind_id;
  field_list args, id2;
  std::string fault;
  bool flow_in = false, flow_out = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
