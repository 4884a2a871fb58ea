#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tracelet/base/text.hpp>
#include <tracelet/base/utf8.hpp>
#include <tracelet/event/event_sink.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

/// What a time counts from. `zero` is for the trace's own timestamps.
enum class time_anchor : std::uint8_t { first_event, zero, end };

/// A stretch of a trace. It includes `from_ns` but not `to_ns`.
struct time_window {
  std::int64_t from_ns = 0;
  std::int64_t to_ns = INT64_MAX;
  time_anchor from_anchor = time_anchor::first_event;
  time_anchor to_anchor = time_anchor::first_event;

  bool operator==(time_window const&) const = default;
};

namespace detail {

constexpr bool has_time(event const& e) noexcept {
  return e.kind != event_kind::thread_name && e.kind != event_kind::process_name &&
         e.kind != event_kind::tensor_data;
}

/// As the command takes a time of the trace's own, such as "@9.26s".
inline std::string timestamp_text(std::int64_t time_ns) {
  constexpr std::uint64_t second = 1'000'000'000;
  auto const bits = static_cast<std::uint64_t>(time_ns);
  std::uint64_t const size = time_ns < 0 ? 0 - bits : bits;
  std::string fraction = join({decimal(second + size % second)});
  fraction[0] = '.';
  fraction.erase(fraction.find_last_not_of(".0") + 1);
  return join({time_ns < 0 ? "@-" : "@", decimal(size / second), fraction, "s"});
}

/// Whether a span or, with no duration, a moment lies at least partly in the window.
constexpr bool touches(time_window window, std::int64_t start_ns,
                       std::int64_t duration_ns) noexcept {
  return start_ns < window.to_ns &&
         (start_ns >= window.from_ns || start_ns + duration_ns > window.from_ns);
}

/// Finds a trace's first event and its end, which may be anywhere in the file.
class origin_finder : public event_sink {
 public:
  void write(event const& e) override {
    if (!has_time(e)) return;
    if (e.time_ns == 0 && origin_ns_ > 0) first_at_zero_ = cut_text(e.name, 80);
    if (e.time_ns != 0) first_other_ns_ = std::min(first_other_ns_, e.time_ns);
    cover(e.time_ns, e.time_ns + e.duration_ns);
  }

  void cover(std::int64_t start_ns, std::int64_t end_ns) noexcept {
    origin_ns_ = std::min(origin_ns_, start_ns);
    end_ns_ = std::max(end_ns_, end_ns);
  }

  /// The same window, in time since the first event.
  time_window resolve(time_window given) const noexcept {
    return {since_origin(given.from_ns, given.from_anchor),
            since_origin(given.to_ns, given.to_anchor)};
  }

  /// For a window that holds nothing.
  std::string extent_text() const {
    if (origin_ns_ == INT64_MAX) return "the trace is empty";
    return join({"times count from the first event, and the trace runs from ",
                 timestamp_text(origin_ns_), " to ", timestamp_text(end_ns_)});
  }

  /// Empty, unless an event has the time 0 and all others are far later, as when its time was never
  /// set.
  std::string stray_text() const {
    constexpr std::int64_t hour_ns = 3'600'000'000'000;
    if (origin_ns_ != 0 || first_other_ns_ == INT64_MAX || first_other_ns_ < hour_ns ||
        first_other_ns_ / 100 < end_ns_ - first_other_ns_)
      return {};
    return join({"\"", first_at_zero_,
                 "\" has the time 0, long before the other events, and windows count from it; the "
                 "others start at ",
                 timestamp_text(first_other_ns_)});
  }

  std::int64_t origin_ns() const noexcept { return origin_ns_ == INT64_MAX ? 0 : origin_ns_; }

 private:
  std::int64_t since_origin(std::int64_t time_ns, time_anchor anchor) const noexcept {
    if (anchor == time_anchor::first_event || origin_ns_ == INT64_MAX) return time_ns;
    std::int64_t const offset_ns = (anchor == time_anchor::end ? end_ns_ : 0) - origin_ns_;
    if (offset_ns > 0) return std::min(time_ns, INT64_MAX - offset_ns) + offset_ns;
    return std::max(time_ns, INT64_MIN - offset_ns) + offset_ns;
  }

  std::int64_t origin_ns_ = INT64_MAX, end_ns_ = INT64_MIN;
  std::int64_t first_other_ns_ = INT64_MAX;  // of the times that are not 0
  std::string first_at_zero_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
