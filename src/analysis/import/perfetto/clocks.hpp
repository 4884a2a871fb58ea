#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "analysis/base/limits.hpp"
#include "analysis/import/perfetto/fields.hpp"

namespace tracelet::analysis {

/// One clock in a ClockSnapshot.
struct clock_reading {
  explicit clock_reading(message in) {
    while (in.next()) {
      switch (in.id()) {
        case proto::clock::id: id = in.small(); break;
        case proto::clock::timestamp: stamp = in.number(); break;
        case proto::clock::is_incremental: is_incremental = in.number() != 0; break;
        case proto::clock::unit_ns: unit_ns = std::max<std::uint64_t>(in.number(), 1); break;
        default: break;
      }
    }
  }

  std::uint64_t ns() const noexcept { return stamp * unit_ns; }

  std::uint32_t id = 0;
  std::uint64_t stamp = 0, unit_ns = 1;
  bool is_incremental = false;
};

/// Several clocks, read at one moment.
struct clock_snapshot {
  explicit clock_snapshot(message in) {
    while (in.next()) {
      if (in.id() == proto::clock_snapshot::clocks) readings.emplace_back(in.inner());
      if (in.id() == proto::clock_snapshot::primary_clock) primary = in.small();
    }
  }

  std::vector<clock_reading> readings;
  std::uint32_t primary = 0;
};

/// Converts one machine's timestamps to the trace's clock. Snapshots tie clocks to each other, and
/// a timestamp takes the shortest chain of ties.
class trace_clocks {
 public:
  /// Such a clock is known only to its sequence.
  static bool is_private(std::uint32_t id) noexcept {
    return id >= proto::clock::first_private && id <= proto::clock::last_private;
  }

  trace_clocks() { choose(proto::clock::boot_time); }

  void add(clock_snapshot const& snapshot, std::uint32_t sequence) {
    if (snapshot.primary != 0 && !std::exchange(has_primary_, true) && !is_in_use_)
      choose(key_of(snapshot.primary, sequence));
    // The others are tied to the one that is nearest to the trace's.
    auto const distance = [&](clock_reading const& r) {
      return std::pair(clocks_[key_of(r.id, sequence)].hops, is_private(r.id));
    };
    auto const hub =
        std::min_element(snapshot.readings.begin(), snapshot.readings.end(),
                         [&](auto const& a, auto const& b) { return distance(a) < distance(b); });
    for (clock_reading const& own : snapshot.readings) {
      std::uint64_t const key = key_of(own.id, sequence), hub_key = key_of(hub->id, sequence);
      clock& c = clocks_[key];
      c.unit_ns = own.unit_ns;
      c.is_incremental = own.is_incremental;
      c.last_ns = own.ns();
      if (key == hub_key) continue;
      tie(key, own.ns(), hub_key, hub->ns());
      tie(hub_key, hub->ns(), key, own.ns());
      reach(key, hub_key);
      if (own.id == proto::clock::real_time && hub_key == trace_clock_ && own.ns() > hub->ns())
        base_time_ns_ = static_cast<std::int64_t>(own.ns() - hub->ns());
    }
  }

  /// From a RemoteClockSync: this machine's clock is so far ahead of the host's.
  void set_lead(std::uint32_t id, std::uint64_t lead_ns) { clocks_[id].lead_ns = lead_ns; }

  /// An `id` of 0 is the trace's clock.
  bool can_convert(std::uint32_t id, std::uint32_t sequence) {
    return clocks_[key_of(id, sequence)].hops != unreached;
  }

  /// For a timestamp that can be converted, and will be later.
  void keep_trace_clock() noexcept { is_in_use_ = true; }

  /// For a clock that nothing ties to the trace's. If no timestamp has used that, this takes its
  /// place.
  void adopt(std::uint32_t id, std::uint32_t sequence) {
    auto const& ties = clocks_[key_of(id, sequence)].ties;
    if (is_in_use_ || (is_private(id) && ties.empty())) return;
    choose(is_private(id) ? ties.begin()->first : id);
    is_in_use_ = true;
  }

  /// Nothing if that cannot be done, or if the time is out of range.
  std::optional<std::int64_t> convert(std::uint32_t id, std::uint32_t sequence,
                                      std::uint64_t stamp) {
    clock* c = &clocks_[key_of(id, sequence)];
    if (c->hops == unreached) return std::nullopt;
    is_in_use_ = true;
    stamp *= c->unit_ns;
    if (c->is_incremental) stamp = c->last_ns += stamp;
    for (; c->hops != 0; c = c->next) {
      auto const later = std::partition_point(c->way->begin() + 1, c->way->end(),
                                              [stamp](auto const& t) { return t.first <= stamp; });
      stamp += later[-1].second - later[-1].first;
    }
    auto const time_ns = static_cast<std::int64_t>(stamp - c->lead_ns);
    return time_ns >= limits::earliest_ns && time_ns <= limits::latest_ns ? std::optional(time_ns)
                                                                          : std::nullopt;
  }

  /// The wall clock at the trace clock's 0, or 0.
  std::int64_t base_time_ns() const noexcept { return base_time_ns_; }

 private:
  static constexpr unsigned unreached = limits::clock_chain + 1;

  using tie_list =
      std::vector<std::pair<std::uint64_t, std::uint64_t>>;  // own times, and another's

  struct clock {
    std::uint64_t unit_ns = 1, last_ns = 0, lead_ns = 0;
    bool is_incremental = false;
    std::map<std::uint64_t, tie_list> ties;  // by the other's key
    // On the way to the trace's clock.
    unsigned hops = unreached;
    clock* next = nullptr;
    tie_list const* way = nullptr;
  };

  std::uint64_t key_of(std::uint32_t id, std::uint32_t sequence) const noexcept {
    return id == 0 ? trace_clock_ : is_private(id) ? std::uint64_t{sequence} << 32U | id : id;
  }

  void tie(std::uint64_t key, std::uint64_t own_ns, std::uint64_t other, std::uint64_t other_ns) {
    tie_list& ties = clocks_[key].ties[other];
    if (!ties.empty() && own_ns < ties.back().first) ties.clear();  // it was set back
    ties.emplace_back(own_ns, other_ns);
  }

  void choose(std::uint64_t key) {
    for (auto& entry : clocks_) entry.second.hops = unreached;
    clock& root = clocks_[trace_clock_ = key];
    root.hops = 0;
    for (auto const& other : root.ties) reach(other.first, key);
  }

  /// Takes the way through `via` if that is shorter, and offers it on.
  void reach(std::uint64_t key, std::uint64_t via) {
    for (std::deque offers{std::pair(key, via)}; !offers.empty(); offers.pop_front()) {
      auto const [own, other] = offers.front();
      clock &c = clocks_[own], &next = clocks_[other];
      if (next.hops + 1 >= c.hops) continue;
      c.hops = next.hops + 1;
      c.next = &next;
      c.way = &c.ties[other];
      for (auto const& further : c.ties) offers.emplace_back(further.first, own);
    }
  }

  std::unordered_map<std::uint64_t, clock> clocks_;
  std::uint64_t trace_clock_ = 0;
  std::int64_t base_time_ns_ = 0;
  bool has_primary_ = false, is_in_use_ = false;
};

/// A RemoteClockSync has rounds, in each of which a machine read its clocks and then the host did.
/// Between two rounds that are close, each reading lies midway between two of the other's.
inline void read_remote_sync(message sync, trace_clocks& clocks) {
  constexpr std::uint64_t close_ns = 30'000'000'000;
  struct round {
    std::uint64_t own_ns = 0, host_ns = 0;
  };
  std::map<std::uint32_t, std::vector<round>> rounds;  // by clock
  while (sync.next()) {
    std::map<std::uint32_t, round> latest;
    for (message sides = sync.inner(); sides.next();) {
      bool const is_own = sides.id() == proto::remote_sync::own_clocks;
      clock_snapshot const snapshot(sides.inner());
      if (is_own) clocks.add(snapshot, 0);
      for (clock_reading const& r : snapshot.readings)
        (is_own ? latest[r.id].own_ns : latest[r.id].host_ns) = r.stamp;
    }
    for (auto const& [id, both] : latest) {
      if (both.own_ns != 0 && both.host_ns != 0) rounds[id].push_back(both);
    }
  }
  for (auto const& [id, all] : rounds) {
    std::int64_t count = 0;
    std::uint64_t sum_ns = 0;  // beside the first round's difference, to keep it small
    for (std::size_t at = 1; at < all.size(); ++at) {
      std::uint64_t const own_step = all[at].own_ns - all[at - 1].own_ns,
                          host_step = all[at].host_ns - all[at - 1].host_ns;
      if (own_step > close_ns || host_step > close_ns) continue;
      std::uint64_t const drift =
          all[at - 1].own_ns - all[at - 1].host_ns - (all[0].own_ns - all[0].host_ns);
      sum_ns += 2 * drift + own_step / 2 + own_step - host_step / 2;
      count += 2;
    }
    if (count != 0)
      clocks.set_lead(id,
                      all[0].own_ns - all[0].host_ns +
                          static_cast<std::uint64_t>(static_cast<std::int64_t>(sum_ns) / count));
  }
}

}  // namespace tracelet::analysis
