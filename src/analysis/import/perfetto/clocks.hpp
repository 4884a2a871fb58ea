#pragma once

#include <unordered_map>
#include "analysis/base/limits.hpp"

#include "analysis/import/perfetto/fields.hpp"

namespace tracelet::analysis {

/// Converts a packet's timestamp to the trace's own clock, by the snapshots so far.
class trace_clocks {
 public:
  void read_snapshot(message snapshot, std::uint32_t sequence) {
    std::vector<reading> readings;
    while (snapshot.next()) {
      if (snapshot.id() == proto::clock_snapshot::clocks)
        readings.push_back(reading_of(snapshot.inner()));
      else if (snapshot.id() == proto::clock_snapshot::primary_clock && !is_in_use_)
        trace_clock_ = snapshot.small();
    }
    auto const anchor = std::min_element(
        readings.begin(), readings.end(),
        [this](reading const& a, reading const& b) { return distance(a.id) < distance(b.id); });
    for (reading const& own : readings) {
      clock& c = clocks_[key_of(own.id, sequence)];
      c.unit_ns = own.unit_ns;
      c.is_incremental = own.is_incremental;
      c.last_ns = own.ns();
      if (own.id != anchor->id && !is_private(anchor->id)) tie(c, own, *anchor);
      if (own.id == proto::clock::real_time && anchor->id == trace_clock_ &&
          own.ns() > anchor->ns()) {
        base_time_ns_ = static_cast<std::int64_t>(own.ns() - anchor->ns());
      }
    }
  }

  /// Nothing if the clock is unknown, or the time out of range. An `id` of 0 is the trace's clock.
  std::optional<std::int64_t> convert(std::uint32_t id, std::uint32_t sequence,
                                      std::uint64_t stamp) {
    is_in_use_ = true;
    auto found = clocks_.find(key_of(id, sequence));
    if (found != clocks_.end()) {
      clock& c = found->second;
      stamp *= c.unit_ns;
      if (c.is_incremental) stamp = c.last_ns += stamp;
    } else if (is_private(id)) {
      return std::nullopt;
    }
    for (int hop = 0; hop < most_hops && found != clocks_.end() && id != trace_clock_ &&
                      !found->second.ties.empty();
         ++hop) {
      auto const& ties = found->second.ties;
      auto const later = std::partition_point(ties.begin() + 1, ties.end(),
                                              [stamp](auto const& t) { return t.first <= stamp; });
      stamp += later[-1].second - later[-1].first;
      id = found->second.via;
      found = clocks_.find(id);
    }
    auto const time_ns = static_cast<std::int64_t>(stamp);
    return time_ns >= limits::earliest_ns && time_ns <= limits::latest_ns ? std::optional(time_ns)
                                                                          : std::nullopt;
  }

  /// The wall clock at the trace clock's 0, or 0.
  std::int64_t base_time_ns() const noexcept { return base_time_ns_; }

 private:
  static constexpr int most_hops = 4;

  struct reading {
    std::uint32_t id = 0;
    std::uint64_t stamp = 0, unit_ns = 1;
    bool is_incremental = false;

    std::uint64_t ns() const noexcept { return stamp * unit_ns; }
  };

  struct clock {
    std::uint64_t unit_ns = 1, last_ns = 0;
    bool is_incremental = false;
    std::uint32_t via = 0;  // the next clock on the way to the trace's
    std::vector<std::pair<std::uint64_t, std::uint64_t>> ties;  // its own time, and that one's
  };

  static bool is_private(std::uint32_t id) noexcept {
    return id >= proto::clock::first_private && id <= proto::clock::last_private;
  }

  static std::uint64_t key_of(std::uint32_t id, std::uint32_t sequence) noexcept {
    return is_private(id) ? std::uint64_t{sequence} << 32U | id : id;
  }

  static reading reading_of(message in) {
    reading found;
    while (in.next()) {
      switch (in.id()) {
        case proto::clock::id: found.id = in.small(); break;
        case proto::clock::timestamp: found.stamp = in.number(); break;
        case proto::clock::is_incremental: found.is_incremental = in.number() != 0; break;
        case proto::clock::unit_ns: found.unit_ns = std::max<std::uint64_t>(in.number(), 1); break;
        default: break;
      }
    }
    return found;
  }

  /// Ranks the clocks of a snapshot by how surely they lead to the trace's.
  int distance(std::uint32_t id) const {
    if (id == trace_clock_) return 0;
    if (is_private(id)) return 3;
    auto const found = clocks_.find(id);
    return found != clocks_.end() && found->second.via == trace_clock_ ? 1 : 2;
  }

  void tie(clock& c, reading const& own, reading const& anchor) const {
    if (c.via != anchor.id) {
      if (c.via == trace_clock_ && !is_private(own.id)) return;
      c.via = anchor.id;
      c.ties.clear();
    }
    if (!c.ties.empty() && own.ns() < c.ties.back().first) c.ties.clear();  // it was set back
    c.ties.emplace_back(own.ns(), anchor.ns());
  }

  std::unordered_map<std::uint64_t, clock> clocks_;
  std::uint32_t trace_clock_ = proto::clock::boot_time;
  std::int64_t base_time_ns_ = 0;
  bool is_in_use_ = false;
};

}  // namespace tracelet::analysis
