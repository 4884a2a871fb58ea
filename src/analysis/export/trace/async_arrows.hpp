#pragma once

#include <unordered_set>

#include "analysis/base/forwarding_sink.hpp"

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
    if (e.kind != event_kind::async_span || is_recorded_) return;
    for (field const& f : e.args) {
      if (is_flow(f)) ids_.insert(f.bits);
    }
  }

  /// A recorded trace has none, so that it is written as its tracer would have.
  arrow_ids take() { return is_recorded_ ? arrow_ids() : std::move(ids_); }

 private:
  arrow_ids ids_;
  bool is_recorded_ = false;
};

class async_arrow_marker final : public forwarding_sink {
 public:
  async_arrow_marker(event_sink& next, arrow_ids ids)
      : forwarding_sink(next), ids_(std::move(ids)) {}

  void write(event const& e) override {
    if (ids_.empty()) return forwarding_sink::write(e);
    args_.assign(e.args.begin(), e.args.end());
    std::optional<std::uint64_t> id;  // an event has room for one
    for (field& f : args_) {
      if (!is_flow(f) || !ids_.contains(f.bits) || id.value_or(f.bits) != f.bits) continue;
      f.key = bind_key;
      id = f.bits;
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
