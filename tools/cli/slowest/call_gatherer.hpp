#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <tracelet/analysis/spans/span_rules.hpp>
#include <tracelet/analysis/value_text.hpp>
#include <vector>

#include "record/sample_format.hpp"
#include "slowest/call.hpp"
#include "slowest/heaviest_items.hpp"

namespace tracelet::cli {

/// A span in or beside a call.
struct nearby_span {
  std::string name;
  std::int64_t start_ns, end_ns;
  std::uint64_t thread, arrival;
  thread_usage usage = {};
  bool is_lock = false, is_announced = false;
  std::uint32_t holder = 0;
  bool is_tracer = false;  // the tracer itself held the thread
};

/// What went on during one call. Of very many spans the longest are kept, and with them all that
/// hold them.
struct gathered_call {
  call own;
  bool is_slow;
  heaviest_items<nearby_span> inside, beside, off_cpu;
  std::string name = {}, arguments = {};
  thread_usage usage = {};
  bool is_lock = false;
  std::uint32_t holder = 0;
};

/// The second pass.
class call_gatherer final : public event_sink {
 public:
  /// All calls together keep about this many spans.
  static constexpr std::size_t most_spans = 400'000;

  explicit call_gatherer(std::vector<std::pair<call, bool>> const& chosen) {
    std::size_t const each =
        std::max<std::size_t>(most_spans / 2 / std::max<std::size_t>(chosen.size(), 1), 200);
    for (auto const& [own, is_slow] : chosen) {
      using spans = heaviest_items<nearby_span>;
      calls.push_back({own, is_slow, spans(each), spans(each), spans(each)});
      edges_.insert(edges_.end(), {own.start_ns, own.end_ns() + 1});
    }
    std::sort(edges_.begin(), edges_.end());
    edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());
    open_.resize(edges_.size() + 1);
    for (gathered_call& c : calls) {
      for (std::size_t at = stretch_at(c.own.start_ns), last = stretch_at(c.own.end_ns());
           at <= last; ++at)
        open_[at].push_back(&c);
    }
  }

  void write(event const& e) override {
    if (e.kind != event_kind::span && e.kind != event_kind::async_span) return;
    std::uint64_t const arrival = arrivals_++;
    std::size_t const first = stretch_at(e.time_ns);
    for (std::size_t at = first;
         at == first || (at < open_.size() && edges_[at - 1] <= e.time_ns + e.duration_ns); ++at) {
      for (gathered_call* const c : open_[at]) {
        if (at == first || c->own.start_ns == edges_[at - 1]) offer(*c, e, arrival);
      }
    }
  }

  std::deque<gathered_call> calls;

 private:
  /// The calls' starts and ends cut time into stretches.
  std::size_t stretch_at(std::int64_t time_ns) const {
    return static_cast<std::size_t>(std::upper_bound(edges_.begin(), edges_.end(), time_ns) -
                                    edges_.begin());
  }

  static nearby_span copy_of(event const& e, std::uint64_t arrival) {
    bool const is_lock = e.category == "lock";
    double const holder = is_lock ? thread_usage::number(e, "holder").value_or(0) : 0;
    return {std::string(e.name),
            e.time_ns,
            e.time_ns + e.duration_ns,
            thread_key(e),
            arrival,
            thread_usage::of(e),
            is_lock,
            e.announced,
            holder <= UINT32_MAX ? static_cast<std::uint32_t>(holder) : 0,
            e.category == "tracelet" && e.name.starts_with("tracelet: ")};
  }

  static void offer(gathered_call& c, event const& e, std::uint64_t arrival) {
    std::int64_t const end_ns = e.time_ns + e.duration_ns;
    std::int64_t const shared_ns =
        std::min(end_ns, c.own.end_ns()) - std::max(e.time_ns, c.own.start_ns);
    auto const copy = [&] { return copy_of(e, arrival); };
    if (arrival == c.own.arrival) {
      nearby_span const own = copy();
      c.name = own.name;
      c.usage = own.usage;
      c.is_lock = own.is_lock;
      c.holder = own.holder;
      c.arguments = join({"{", json_members(e.args), "}"});
    } else if (shared_ns <= 0) {
      return;
    } else if (e.category == off_cpu_category) {
      if (!c.own.lane.async && thread_key(e) == c.own.thread) c.off_cpu.offer(shared_ns, copy);
    } else if (call_lane::of(e) == c.own.lane) {
      // Of identical spans a recorded parent comes last, and any other first.
      bool const is_parent =
          e.duration_ns == c.own.duration_ns && (arrival > c.own.arrival) == e.announced;
      if (shared_ns == e.duration_ns && !is_parent) c.inside.offer(shared_ns, copy);
    } else if (c.is_slow && e.kind == event_kind::span && place_of(e) != span_place::nowhere) {
      c.beside.offer(shared_ns, copy);
    }
  }

  std::vector<std::int64_t> edges_;
  std::vector<std::vector<gathered_call*>> open_;  // in each stretch
  std::uint64_t arrivals_ = 0;
};

}  // namespace tracelet::cli
