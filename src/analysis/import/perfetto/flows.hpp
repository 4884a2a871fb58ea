#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "analysis/base/fields.hpp"
#include "analysis/base/forwarding_sink.hpp"

namespace tracelet::analysis {

/// Makes Perfetto's flows into arguments of their slices, which is how an arrow stays with a slice
/// on any track. Only when all uses of an id are known can each be told as a start, a step or an
/// end.
class flow_binder final : public forwarding_sink {
 public:
  using forwarding_sink::forwarding_sink;

  /// Returns an argument that stands for this use until it is written here.
  field add(std::uint64_t id, std::int64_t time_ns, bool is_last) {
    uses_.push_back({id, time_ns, false, !is_last});
    return {field_kind::flow_out, pending_key, uses_.size() - 1};
  }

  /// For each begin of a slice.
  void note_begin(event const& begin) {
    if (begin.tid >= latest_.size()) latest_.resize(begin.tid + 1);
    latest_begins& own = latest_[begin.tid];
    own = {begin.time_ns, own.time_ns == begin.time_ns ? own.count + 1 : 1};
  }

  /// Our writer has each part of an arrow as an event, right behind its slice's begin. False if
  /// this is not one of those.
  bool add(event const& part) {
    if (part.name != "flow" || part.category != "flow" || part.tid >= latest_.size() ||
        latest_[part.tid].time_ns != part.time_ns || latest_[part.tid].count == 0)
      return false;
    start const key{part.tid, part.time_ns, latest_[part.tid].count};
    if (part.kind != event_kind::flow_start)
      parts_.emplace(key, field{field_kind::flow_in, {}, part.id});
    if (part.kind != event_kind::flow_end)
      parts_.emplace(key, field{field_kind::flow_out, {}, part.id});
    return true;
  }

  /// After the last `add`. Each use of an id extends its chain, until one ends it.
  void link() {
    latest_.clear();
    std::vector<use*> order;
    order.reserve(uses_.size());
    for (use& each : uses_) order.push_back(&each);
    std::stable_sort(order.begin(), order.end(), [](use const* a, use const* b) {
      return std::pair(a->id, a->time_ns) < std::pair(b->id, b->time_ns);
    });
    for (std::size_t at = 0; at < order.size(); ++at) {
      order[at]->leaves &= at + 1 < order.size() && order[at + 1]->id == order[at]->id;
      if (order[at]->leaves) order[at + 1]->arrives = true;
    }
  }

  void write(event const& e) override {
    if (uses_.empty() && parts_.empty()) return forwarding_sink::write(e);
    args_.clear();
    for (field const& f : e.args) {
      if (f.kind != field_kind::flow_out || f.key != pending_key) {
        args_.push_back(f);
        continue;
      }
      use const& own = uses_[f.bits];
      if (own.arrives) args_.push_back({field_kind::flow_in, {}, own.id});
      if (own.leaves) args_.push_back({field_kind::flow_out, {}, own.id});
    }
    if (e.kind == event_kind::span) {  // they come in the order of their begins
      note_begin(e);
      auto const [first, last] = parts_.equal_range({e.tid, e.time_ns, latest_[e.tid].count});
      for (auto part = first; part != last; ++part) args_.push_back(part->second);
    }
    event bound = e;
    bound.args = args_;
    forwarding_sink::write(bound);
  }

 private:
  static constexpr std::string_view pending_key = "use";

  struct use {
    std::uint64_t id;
    std::int64_t time_ns;
    bool arrives, leaves;
  };

  struct latest_begins {
    std::int64_t time_ns = 0;
    std::uint32_t count = 0;
  };
  using start =
      std::tuple<std::uint32_t, std::int64_t, std::uint32_t>;  // a track, a time, and which begin

  std::deque<use> uses_;
  std::vector<latest_begins> latest_;  // by track
  std::multimap<start, field> parts_;
  std::vector<field> args_;
};

}  // namespace tracelet::analysis
