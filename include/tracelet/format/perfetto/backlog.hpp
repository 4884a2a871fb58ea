#pragma once

#include <cstdint>
#include <cstdlib>
#include <tracelet/base/heap_sort.hpp>
#include <tracelet/event/packed_event.hpp>
#include <tracelet/event/thread_key.hpp>
#include <tracelet/format/perfetto/events.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Holds the events that cannot be written as they come. Perfetto pairs each end with the track's
/// innermost begin, so unannounced spans must go out parents first, and those that partly overlap
/// on other tracks. Flow events must follow the spans that they bind to.
class perfetto_backlog {
 public:
  perfetto_backlog(perfetto_events& out, scratch& memory) noexcept
      : out_(&out),
        unpacked_args_(memory),
        words_(memory),
        held_(memory),
        open_(memory),
        deferred_(memory),
        carried_(memory),
        busy_(memory),
        has_heap_(!memory.is_static()) {}

  TRACELET_DETAIL_NOINLINE void hold(event const& e) noexcept {
    held const entry{thread_key(e), e.time_ns, e.time_ns + e.duration_ns,
                     words_.size(), e.kind,    e.scope};
    if (pack_event(e, words_)) held_.push(entry);
  }

  /// Keeps held spans off this thread's own track, which announced spans are using.
  TRACELET_DETAIL_NOINLINE void reserve_track(std::uint64_t thread) noexcept {
    if (thread == reserved_) return;
    reserved_ = thread;
    busy_until(thread, perfetto_packets::late_lane) = INT64_MAX;
  }

  /// Whoever gives the spans sorted, by thread and time, may say that the last thread goes on from
  /// `more_from`. Its spans that reach so far then stay open.
  TRACELET_DETAIL_COLD void drain(std::int64_t more_from = INT64_MAX) {
    if (held_.empty()) return;
    sort_held();
    for (held* first = held_.begin(); first != held_.end();) {
      held* last = first;
      while (last != held_.end() && last->thread == first->thread) ++last;
      held* rest = last;
      for (auto lane = perfetto_packets::late_lane; rest != first && lane <= lane_limit; ++lane) {
        rest = fill_lane(lane, first, rest, last == held_.end() ? more_from : INT64_MAX);
      }
      write_on_own_tracks(first, rest);
      first = last;
    }
    held_.clear();
    words_.clear();
    held_.append(carried_.view());
    carried_.clear();
  }

 private:
  // Each lane takes a pass over what is left. Past this many, each span gets a track to itself.
  static constexpr std::uint64_t lane_limit = 64;
  static constexpr std::size_t table_limit = 1U << 20;

  struct held {
    std::uint64_t thread;
    std::int64_t time, end;
    std::size_t at;  // in words_
    event_kind kind;
    event_scope scope;
    std::uint8_t open_on = 0;  // the lane, if an earlier drain has begun it

    // At one moment: an arrow to the next span, the spans, and then the arrows that bind to them.
    int rank_at_its_time() const noexcept {
      return kind == event_kind::span ? 1 : scope == event_scope::next_span ? 0 : 2;
    }
  };

  static int compare(void const* left, void const* right) noexcept {
    held const& a = *static_cast<held const*>(left);
    held const& b = *static_cast<held const*>(right);
    if (a.thread != b.thread) return a.thread < b.thread ? -1 : 1;
    if (a.time != b.time) return a.time < b.time ? -1 : 1;
    if (a.rank_at_its_time() != b.rank_at_its_time()) {
      return a.rank_at_its_time() - b.rank_at_its_time();
    }
    if (a.end != b.end) return a.end > b.end ? -1 : 1;
    return a.at < b.at ? -1 : a.at > b.at ? 1 : 0;
  }

  // `qsort` is much the faster on the millions of spans of a converted trace, but it may allocate.
  void sort_held() noexcept {
    if (has_heap_) return std::qsort(held_.data(), held_.size(), sizeof(held), compare);
    heap_sort(held_.data(), held_.size(),
              [](held const& a, held const& b) { return compare(&a, &b) < 0; });
  }

  /// The end of what earlier drains put on a lane. A span that starts before it may clash.
  std::uint64_t& busy_until(std::uint64_t thread, std::uint64_t lane) noexcept {
    if (busy_.weight() > table_limit) busy_.clear();
    return busy_.at(digest().add(thread).add(lane).value);
  }

  /// Writes what fits on the lane, moves the rest to the front, and returns its end.
  held* fill_lane(std::uint64_t lane, held* first, held const* last, std::int64_t more_from) {
    std::uint64_t const thread = first->thread;
    auto const free_from = static_cast<std::int64_t>(busy_until(thread, lane));
    std::int64_t latest = free_from;
    held* rest = first;
    deferred_.clear();
    for (; first != last; ++first) {
      held const h = *first;
      bool fits = false;
      if (h.kind == event_kind::span) {
        close_until(h.time, lane);
        fits = h.open_on != 0 ? h.open_on == lane
                              : (h.time >= free_from || free_from == 0) &&
                                    (open_.empty() || h.end <= open_.back().end);
        (fits ? open_ : deferred_).push(h);
        if (fits && h.end > latest) latest = h.end;
      } else {
        fits = binds_here(h, lane);
      }
      if (!fits) {
        *rest++ = h;
      } else if (h.open_on == 0) {
        write(h, lane);
      }
    }
    close_until(more_from == INT64_MAX ? more_from : more_from - 1, lane);
    for (held& open : open_) open.open_on = static_cast<std::uint8_t>(lane);
    carried_.append(open_.view());
    open_.clear();
    if (more_from == INT64_MAX) busy_until(thread, lane) = static_cast<std::uint64_t>(latest);
    return rest;
  }

  /// A flow event goes with the last span to begin around it, which may await another lane.
  bool binds_here(held const& flow, std::uint64_t lane) {
    if (flow.time > INT64_MIN) close_until(flow.time - 1, lane);
    while (!deferred_.empty() && deferred_.back().end < flow.time) {
      deferred_.truncate(deferred_.size() - 1);
    }
    return flow.scope == event_scope::next_span || deferred_.empty() ||
           (!open_.empty() && open_.back().time > deferred_.back().time);
  }

  TRACELET_DETAIL_NOINLINE void close_until(std::int64_t time, std::uint64_t lane) {
    for (; !open_.empty() && open_.back().end <= time; open_.truncate(open_.size() - 1)) {
      out_->select(open_.back().thread, lane);
      out_->end(open_.back().end);
    }
  }

  void write_on_own_tracks(held const* first, held const* last) {
    for (; first != last; ++first) {
      bool const is_span = first->kind == event_kind::span;
      if (is_span) ++spare_lane_;
      write(*first, spare_lane_);
      if (is_span) out_->end(first->end);
    }
  }

  TRACELET_DETAIL_NOINLINE void write(held const& h, std::uint64_t lane) {
    event e{.kind = h.kind, .scope = h.scope, .time_ns = h.time};
    unpack_event(&words_[h.at], e, unpacked_args_);
    out_->select(h.thread, lane);
    if (h.kind != event_kind::span) return out_->flow(e);
    out_->slice(e, perfetto_schema::track_event::begin);
    out_->flows(e);
  }

  perfetto_events* out_;
  buffer<field> unpacked_args_;
  buffer<std::uint64_t> words_;
  buffer<held> held_;
  buffer<held> open_, deferred_;  // the spans begun on this lane, and those left for another
  buffer<held> carried_;          // to the next drain
  intern_table busy_;
  bool has_heap_;
  std::uint64_t reserved_ = UINT64_MAX;
  std::uint64_t spare_lane_ = lane_limit;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
