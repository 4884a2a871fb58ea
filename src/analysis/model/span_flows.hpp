#pragma once

#include <deque>
#include <tracelet/format/digest.hpp>
#include <tracelet/format/viewer_rules.hpp>
#include <tuple>

#include "analysis/base/times.hpp"
#include "analysis/model/lanes.hpp"

namespace tracelet::analysis {

/// An arrow from one span to another, by their positions.
struct span_flow {
  std::uint64_t id;
  std::uint32_t from, to;
  /// A format may know no more than the spans' starts.
  std::int64_t left_ns, arrived_ns;
};

/// Joins the ends of arrows, be they arguments of spans or events of their own.
class span_flows {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  static bool has_flows(event const& e) {
    return std::ranges::any_of(e.args, [](field const& f) { return is_flow(f); });
  }

  /// Takes every event. A span that `has_flows` comes with its row.
  void add(event const& e, std::uint32_t row = none) {
    if (e.kind >= event_kind::flow_start && e.kind <= event_kind::flow_end) return add_event(e);
    if (e.kind == event_kind::span) last_ = {thread_key(e), e.time_ns, e.duration_ns};
    if (!is_span(e) && e.kind != event_kind::instant) return;
    for (field const& f : e.args) {
      if (!is_flow(f)) continue;
      if (event part = e; become_flow(part, f)) {
        points_.push_back({part.id, thread_key(e), part.time_ns, -1, row, part.kind,
                           row != none ? binding::row : binding::around});
      }
    }
  }

  /// `positions` has that of each row's span, and `thread_of` gives a span's thread.
  void finish(span_lanes const& lanes, std::span<std::uint32_t const> positions,
              std::invocable<lane_span> auto thread_of) {
    bind_to_threads(lanes, positions);
    bind_to_async(lanes, thread_of);
    std::erase_if(points_, [](point const& p) { return p.span == none; });
    std::stable_sort(points_.begin(), points_.end(), [](point const& a, point const& b) {
      return std::tuple(a.id, a.time_ns, a.kind) < std::tuple(b.id, b.time_ns, b.kind);
    });
    // An arrow may fan out: each end comes from the last start or step.
    point const* source = nullptr;
    for (point const& p : points_) {
      if (source != nullptr && source->id == p.id && p.kind != event_kind::flow_start &&
          source->span != p.span)
        arriving_.push_back({p.id, source->span, p.span, source->time_ns, p.time_ns});
      if (p.kind != event_kind::flow_end) source = &p;
    }
    points_ = {};
    leaving_ = arriving_;
    std::ranges::sort(arriving_, {},
                      [](auto const& f) { return std::tie(f.to, f.arrived_ns, f.from); });
    std::ranges::sort(leaving_, {},
                      [](auto const& f) { return std::tie(f.from, f.arrived_ns, f.to); });
  }

  // Those of one span are in the order of their arrivals.

  std::span<span_flow const> into(std::uint32_t position) const {
    return {std::ranges::lower_bound(arriving_, position, {}, &span_flow::to),
            std::ranges::upper_bound(arriving_, position, {}, &span_flow::to)};
  }
  /// Of the spans from the position `first` up to `end`.
  std::span<span_flow const> out_of(std::uint32_t first, std::uint32_t end) const {
    return {std::ranges::lower_bound(leaving_, first, {}, &span_flow::from),
            std::ranges::lower_bound(leaving_, end, {}, &span_flow::from)};
  }

  bool empty() const noexcept { return arriving_.empty(); }

 private:
  enum class binding : std::uint8_t {
    row,
    around,  // the innermost span of its thread at its time
    next,    // the next one to begin there
    start,   // as `around`, unless an async span begins just then and no span of the thread does
  };

  struct point {
    std::uint64_t id, thread;
    std::int64_t time_ns;
    std::int64_t duration_ns;  // of its span, if that is known
    std::uint32_t span;        // its row, and later its position
    event_kind kind;
    binding binds;
  };

  struct known_span {
    std::uint64_t thread;
    std::int64_t time_ns, duration_ns;
  };

  // Our JSON has an arrow right behind its span, which tells apart those that start together.
  void add_event(event const& e) {
    bool const is_ours = e.category == "flow" && e.name == "flow";
    bool const follows = is_ours && last_.thread == thread_key(e) && last_.time_ns == e.time_ns;
    bool const is_next = e.kind == event_kind::flow_end && e.scope == event_scope::next_span;
    points_.push_back({is_ours ? e.id : digest().add(e.id).add(e.category).add(e.name).value,
                       thread_key(e), e.time_ns, follows ? last_.duration_ns : -1, none, e.kind,
                       is_next   ? binding::next
                       : is_ours ? binding::start
                                 : binding::around});
  }

  void bind_to_threads(span_lanes const& lanes, std::span<std::uint32_t const> positions) {
    std::ranges::stable_sort(points_, {},
                             [](point const& p) { return std::pair(p.thread, p.time_ns); });
    std::vector<lane_span> open;
    std::uint32_t last_lane = none, next = 0, end = 0;
    for (point& p : points_) {
      if (p.binds == binding::row) p.span = positions[p.span];
      auto const lane = p.binds != binding::row ? lanes.lane_of_thread(p.thread) : std::nullopt;
      if (!lane) continue;
      if (std::exchange(last_lane, *lane) != *lane) {
        open.clear();
        std::tie(next, end) = lanes.positions(*lane);
      }
      if (p.binds == binding::next) {
        std::uint32_t const later = lanes.position_after(*lane, p.time_ns - 1);
        if (later != end) p.span = later;
        continue;
      }
      for (; next != end && lanes.at(*lane, next).start_ns <= p.time_ns; ++next) {
        lane_span const span = lanes.at(*lane, next);
        while (!open.empty() && open.back().end_ns < span.start_ns) open.pop_back();
        open.push_back(span);
      }
      while (!open.empty() && open.back().end_ns < p.time_ns) open.pop_back();
      if (!open.empty()) bind_to_open(p, open);
    }
  }

  static void bind_to_open(point& p, std::span<lane_span const> open) {
    p.span = open.back().position;
    if (open.back().start_ns == p.time_ns) p.binds = binding::around;
    if (p.duration_ns < 0) return;
    auto const own = std::ranges::partition_point(open, [&](lane_span const& span) {
      return span.start_ns < p.time_ns || span.duration_ns() > p.duration_ns;
    });
    if (own != open.end()) p.span = own->position;
  }

  /// The points are still by thread and time.
  void bind_to_async(span_lanes const& lanes, auto thread_of) {
    if (points_.empty()) return;
    auto const place_of = [](point const& p) { return std::pair(p.thread, p.time_ns); };
    lanes.for_each([&](lane_span const& span) {
      if (span.lane < lanes.thread_count()) return;
      std::pair const place(thread_of(span), span.start_ns);
      for (auto p = std::ranges::lower_bound(points_, place, {}, place_of);
           p != points_.end() && place_of(*p) == place && p->binds == binding::start; ++p) {
        p->span = span.position;
        p->binds = binding::around;
      }
    });
  }

  std::deque<point> points_;
  known_span last_{};
  std::vector<span_flow> arriving_, leaving_;
};

}  // namespace tracelet::analysis
