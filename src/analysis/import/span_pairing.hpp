#pragma once

#include <deque>
#include <tracelet/event/stored_event.hpp>
#include "analysis/base/event_spool.hpp"
#include "analysis/base/fields.hpp"
#include "analysis/base/keyed_list.hpp"
#include "analysis/base/limits.hpp"
#include "analysis/base/notes.hpp"
#include "analysis/import/edge_matching.hpp"

namespace tracelet::analysis {

/// Makes whole spans of separate begins and ends. A file need not be sorted, so they are all held
/// until its end: 32 bytes each, with their arguments in a spool.
class span_pairing {
 public:
  /// See `edge_matcher`.
  explicit span_pairing(bool trusts_ties = false) : matcher_(trusts_ties) { texts_.number(""); }

  /// `e` is a `span` or an `async_span` without a duration, at the time of this edge.
  void add(event const& e, bool begins) {
    add(e, begins, e.kind == event_kind::async_span ? e.id : thread_key(e));
  }

  /// The same, with the number that its partner must have too.
  void add(event const& e, bool begins, std::uint64_t timeline) {
    if (held_.size() == limits::span_count) throw trace_error("too many begins and ends");
    bool const async = e.kind == event_kind::async_span;
    auto const make_site = [&] {
      std::uint32_t const category = texts_.number(e.category);
      return site{texts_.number(e.name),    category, e.site, e.pid, e.tid,
                  async ? category + 1 : 0, begins};
    };
    held_.push_back(
        {e.time_ns, timeline, e.args.empty() ? no_args : args_.put({.args = e.args}),
         sites_.number(make_site, e.name, e.category, e.site, e.pid, e.tid, async, begins),
         static_cast<std::uint32_t>(held_.size())});
  }

  /// For a file whose open spans the next one has whole.
  void leave_out_open_spans() noexcept { writes_open_ = false; }

  /// Writes the spans. One that never ended ends at `end_ns`, marked as unfinished.
  void finish(event_sink& sink, std::int64_t end_ns, trace_notes& notes) {
    std::sort(held_.begin(), held_.end(), [this](held_edge const& a, held_edge const& b) {
      return std::pair(track_of(a), a.order) < std::pair(track_of(b), b.order);
    });
    while (!held_.empty()) {
      auto const last = std::find_if(held_.begin(), held_.end(), [this](held_edge const& held) {
        return track_of(held) != track_of(held_.front());
      });
      auto const size = static_cast<std::size_t>(last - held_.begin());
      write_first_track(sink, matcher_.match({this, size}), end_ns);
    }
    note_count(notes, "unmatched begins, counted as unfinished spans up to the trace's end",
               unmatched_begins_);
    note_count(notes, "unmatched ends, left out", unmatched_ends_);
  }

 private:
  static constexpr std::uint64_t no_args = UINT64_MAX;

  /// What many edges have in common.
  struct site {
    std::uint32_t name, category, number, pid, tid;
    std::uint32_t family;  // 0 on a thread; async ids are matched within their category
    bool begins;
  };
  struct held_edge {
    std::int64_t time_ns;
    std::uint64_t id;  // of the thread, or the async id
    std::uint64_t args_at;
    std::uint32_t site, order;
  };
  static_assert(sizeof(held_edge) == 32);

  struct first_track {
    span_pairing const* owner;
    std::size_t count;

    std::size_t size() const noexcept { return count; }
    edge operator[](std::size_t at) const {
      held_edge const& held = owner->held_[at];
      site const& from = owner->sites_[held.site];
      return {held.time_ns, from.name, from.begins};
    }
  };
  using matcher = edge_matcher<first_track>;

  std::pair<std::uint32_t, std::uint64_t> track_of(held_edge const& held) const {
    return {sites_[held.site].family, held.id};
  }

  // Edges are freed on the way, so that the sink can have their memory.
  void write_first_track(event_sink& sink, std::span<std::uint32_t const> partners,
                         std::int64_t end_ns) {
    std::size_t freed = 0;
    auto const begins = [&](std::size_t at) { return sites_[held_[at - freed].site].begins; };
    auto const matched = [&](std::size_t at) { return partners[at] != matcher::none; };
    for (std::size_t at = 0; at < partners.size(); ++at) {
      if (!matched(at) && begins(at) && writes_open_) ++unmatched_begins_;
      if (!matched(at) && !begins(at)) ++unmatched_ends_;
      if (begins(at) && (matched(at) || writes_open_)) {
        write(sink, held_[at - freed], matched(at) ? &held_[partners[at] - freed] : nullptr,
              end_ns);
      }
      for (; freed <= at && (begins(freed) || !matched(freed) || partners[freed] <= at); ++freed) {
        held_.pop_front();
      }
    }
  }

  void write(event_sink& sink, held_edge const& begin, held_edge const* end, std::int64_t end_ns) {
    field_list args = begin.args_at != no_args ? args_.get(begin.args_at).args : field_list();
    stored_event first_args;
    if (end == nullptr || end->args_at != no_args) {
      if (!args.empty()) first_args = stored_event(args);  // the spool holds one event at a time
      field_list const more =
          end != nullptr ? args_.get(end->args_at).args : field_list(&unfinished_arg, 1);
      args = override_fields(first_args.args(), more, merged_);
    }
    site const& from = sites_[begin.site];
    sink.write({.kind = from.family == 0 ? event_kind::span : event_kind::async_span,
                .pid = from.pid,
                .tid = from.tid,
                .site = from.number,
                .name = texts_[from.name],
                .category = texts_[from.category],
                .time_ns = begin.time_ns,
                .duration_ns = (end != nullptr ? end->time_ns : end_ns) - begin.time_ns,
                .id = from.family == 0 ? 0 : begin.id,
                .args = args});
  }

  string_pool texts_;
  keyed_list<site> sites_;
  std::deque<held_edge> held_;
  event_spool args_;
  std::vector<field> merged_;
  matcher matcher_;
  std::uint64_t unmatched_begins_ = 0, unmatched_ends_ = 0;
  bool writes_open_ = true;
};

}  // namespace tracelet::analysis
