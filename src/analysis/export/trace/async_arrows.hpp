#pragma once

#include <unordered_set>

#include "analysis/base/forwarding_sink.hpp"
#include "analysis/base/notes.hpp"
#include "analysis/base/times.hpp"

// In JSON, an arrow's events bind only to a thread's spans. One that touches an async span must be
// a "bind_id" of the spans at all its ends, which takes a first look to find.
namespace tracelet::analysis {

/// The key of a flow field that `chrome_writer` writes so.
inline constexpr std::string_view bind_key = "bind_id";

using arrow_ids = std::unordered_set<std::uint64_t>;

class async_arrow_finder final : public forwarding_sink {
 public:
  using forwarding_sink::forwarding_sink;

  void write(event const& e) override {
    forwarding_sink::write(e);
    is_recorded_ = is_recorded_ || e.announced;
    if (is_recorded_) return;
    auto const first =
        std::find_if(e.args.begin(), e.args.end(), [](field const& f) { return is_flow(f); });
    for (field const& f : std::span(first, e.args.end())) {
      if (!is_flow(f)) continue;
      if (e.kind == event_kind::async_span) ids_.insert(f.bits);
      if (!is_span(e) || f.bits != first->bits) crowded_.insert(f.bits);  // a span has room for one
    }
  }

  /// A recorded trace has none, so that it is written as its tracer would have.
  arrow_ids take(trace_notes& notes) {
    if (is_recorded_) return {};
    note_count(notes,
               "arrows of async spans that viewers will misplace, since JSON cannot bind them as "
               ".pftrace can",
               std::erase_if(ids_, [this](std::uint64_t id) { return crowded_.contains(id); }));
    return std::move(ids_);
  }

 private:
  arrow_ids ids_, crowded_;
  bool is_recorded_ = false;
};

class async_arrow_marker final : public forwarding_sink {
 public:
  async_arrow_marker(event_sink& next, arrow_ids ids)
      : forwarding_sink(next), ids_(std::move(ids)) {}

  void write(event const& e) override {
    if (ids_.empty()) return forwarding_sink::write(e);
    args_.assign(e.args.begin(), e.args.end());
    for (field& f : args_) {
      if (is_flow(f) && ids_.contains(f.bits)) f.key = bind_key;
    }
    event marked = e;
    marked.args = args_;
    forwarding_sink::write(marked);
  }

 private:
  arrow_ids ids_;
  std::vector<field> args_;
};

}  // namespace tracelet::analysis
