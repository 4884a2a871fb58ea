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

/// The members of one event of Chrome's format, as written. A missing or null one is empty.
struct chrome_event {
  chrome_event(field_list members, std::uint64_t file_offset) : offset(file_offset) {
    for (std::size_t at = 0, next = 0; at < members.size(); at = next) {
      next = skip_value(members, at);
      read(members.subspan(at, next - at));
    }
  }

  /// `text` is `ts` or `dur`. Nothing if it is missing or not finite, or with a `fault`.
  std::optional<std::int64_t> nanoseconds(std::string_view text, std::int64_t least,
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
  std::string_view ph, name, cat, ts, dur, pid, tid, id, scope, s, bp, bind_id;
  field_list args, id2;
  std::string fault;
  bool flow_in = false, flow_out = false;

 private:
  /// A number for each key of up to 8 letters, to switch on.
  static constexpr std::uint64_t code(std::string_view key) noexcept {
    if (key.size() > 8 || key.starts_with('\0')) return 0;
    std::uint64_t packed = 0;
    for (char const c : key) packed = packed << 8U | static_cast<unsigned char>(c);
    return packed;
  }

  void read(field_list member) noexcept {
    field const& f = member.front();
    switch (code(f.key)) {
      case code("ph"): ph = f.text; break;
      case code("name"): name = f.text; break;
      case code("cat"): cat = f.text; break;
      case code("ts"): ts = f.text; break;
      case code("dur"): dur = f.text; break;
      case code("pid"): pid = f.text; break;
      case code("tid"): tid = f.text; break;
      case code("id"): id = f.text; break;
      case code("scope"): scope = f.text; break;
      case code("s"): s = f.text; break;
      case code("bp"): bp = f.text; break;
      case code("bind_id"): bind_id = f.text; break;
      case code("args"): args = members_of(member); break;
      case code("id2"): id2 = members_of(member); break;
      case code("flow_in"): flow_in = f.bits != 0; break;
      case code("flow_out"): flow_out = f.bits != 0; break;
      default: break;
    }
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
