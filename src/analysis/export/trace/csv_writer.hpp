#pragma once

#include <fmt/compile.h>

#include "analysis/base/plain_text.hpp"

namespace tracelet::analysis {

/// Writes a flat table with one row for each event. Its arguments are one column of JSON.
class csv_writer final : public event_sink {
 public:
  explicit csv_writer(byte_sink& out) noexcept : out_(&out) {}

  void start(trace_info const& /*info*/) override {
    out_->write("kind,name,category,pid,tid,ts_us,dur_us,id,args\n");
  }

  void write(event const& e) override {
    std::string_view const kind = kind_name(e.kind);
    if (kind.empty()) return;
    bool const lasts = e.kind == event_kind::span || e.kind == event_kind::async_span;
    bool const has_id = kind.starts_with("async") || kind.starts_with("flow");
    lines_ += fmt::format(FMT_COMPILE("{},{},{},{},{},{},{},{},{}\n"), kind, csv_text(e.name),
                          csv_text(e.category), e.pid, e.tid,
                          kind.ends_with("name") ? "" : microseconds_text(e.time_ns),
                          lasts ? microseconds_text(e.duration_ns) : "",
                          has_id ? std::to_string(e.id) : "", csv_text(json_object(e.args)));
    if (lines_.size() >= 64 * 1024) send();
  }

  void finish(trace_info const& /*info*/) override { send(); }

 private:
  static std::string_view kind_name(event_kind kind) noexcept {
    switch (kind) {
      case event_kind::span: return "span";
      case event_kind::async_span: return "async_span";
      case event_kind::async_instant: return "async_instant";
      case event_kind::instant: return "instant";
      case event_kind::counter: return "counter";
      case event_kind::flow_start: return "flow_start";
      case event_kind::flow_step: return "flow_step";
      case event_kind::flow_end: return "flow_end";
      case event_kind::thread_name: return "thread_name";
      case event_kind::process_name: return "process_name";
      default: return {};
    }
  }

  void send() {
    out_->write(lines_);
    lines_.clear();
  }

  byte_sink* out_;
  std::string lines_;
};

}  // namespace tracelet::analysis
