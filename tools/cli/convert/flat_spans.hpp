#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <tracelet/analysis/limits.hpp>
#include <tracelet/analysis/spans/nesting.hpp>
#include <tracelet/analysis/spans/thread_names.hpp>

#include "input/span_filter.hpp"

namespace tracelet::cli {

/// What a row says of a span beyond its own event.
struct flat_span {
  std::uint64_t id;
  std::optional<std::uint64_t> parent_id;
  std::uint32_t depth;
  std::int64_t self_ns;
  std::optional<std::int64_t> step;
  span_place place;
};

/// Takes a trace for the first time, and then knows the place of each of its spans. It keeps 32
/// bytes of each.
class flat_spans final : public trace_outline {
 public:
  explicit flat_spans(summary_options selection) : selection_(std::move(selection)) {}

  void write(event const& e) override {
    trace_outline::write(e);
    threads_.read(e);
    if (e.kind == event_kind::begin) return lanes_.write(e, span_lanes::vacant);
    if (!is_span(e)) return;
    if (links_.size() == limits::span_count) throw trace_error("too many spans");
    bool const nests = in_categories(e.category, selection_.categories) || is_launch(e.category);
    lanes_.write(e, nests ? static_cast<std::uint32_t>(links_.size()) : span_lanes::vacant);
    links_.emplace_back();
  }

  void finish(trace_info const& info) override {
    trace_outline::finish(info);
    lanes_.finish();
    auto const enter = [this](lane_span const& span, std::uint32_t parent) {
      links_[span.tag] = {0, parent, parent != no_parent ? links_[parent].depth + 1 : 0};
      return span.tag;
    };
    nest(lanes_, enter,
         [this](std::uint32_t id, std::int64_t self_ns) { links_[id].self_ns = self_ns; });
  }

  static constexpr bool is_span(event const& e) noexcept {
    return e.kind == event_kind::span || e.kind == event_kind::async_span;
  }

  /// For the span that came as number `id`, from 0, and its `place_of`. Nothing unless it is
  /// selected.
  std::optional<flat_span> describe(event const& e, span_place own_place, std::uint64_t id) const {
    bool const is_in_window =
        selection_.window == time_window() ||
        touches(resolve(selection_.window), e.time_ns - origin_ns(), e.duration_ns);
    // A file that is still written may have grown.
    if (id >= links_.size() || !is_in_window || !is_picked(e, selection_, steps))
      return std::nullopt;
    link const& own = links_[static_cast<std::size_t>(id)];
    return flat_span{id,
                     own.parent != no_parent ? std::optional(own.parent) : std::nullopt,
                     own.depth,
                     is_device_mark(e.category) ? 0 : own.self_ns,
                     steps.step_at(e.pid, e.time_ns),
                     threads_.place(own_place, e.category, e.pid)};
  }

  trace_notes notes(bool has_rows) const {
    trace_notes found;
    if (!has_rows) found.emplace_back("there are no spans, or none is selected");
    if (selection_.skip_steps != 0 && steps.empty()) found.emplace_back(step_index::missing_note);
    return found;
  }

  thread_names const& threads() const noexcept { return threads_; }

 private:
  struct link {
    std::int64_t self_ns = 0;
    std::uint32_t parent = no_parent, depth = 0;
  };

  summary_options selection_;
  span_lanes lanes_;
  std::deque<link> links_;
  thread_names threads_;
};

}  // namespace tracelet::cli
