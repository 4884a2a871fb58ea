#pragma once

#include <fmt/core.h>

#include <tracelet/format/json/writer.hpp>
#include "analysis/import/json/chrome_header.hpp"
#include "analysis/import/thread_time.hpp"

namespace tracelet::analysis {

/// `json_writer`, with what other tools' traces have beside ours put back in its place.
class chrome_writer final : public event_sink {
 public:
  chrome_writer(byte_sink& out, scratch& memory) noexcept : writer_(out, memory) {}

  void start(trace_info const& info) override { writer_.start(info); }

  void write(event const& e) override {
    bool const may_have_times =
        !e.announced && (e.kind == event_kind::span || e.kind == event_kind::instant);
    if (!may_have_times ||
        (e.find(thread_start_key) == nullptr && e.find(thread_length_key) == nullptr))
      return writer_.write(e);
    lift(e.args,
         [](std::string_view key) { return key == thread_start_key || key == thread_length_key; });
    if (e.kind == event_kind::instant)
      lifted_.push_back(
          text_field("s", std::string_view("tpgt").substr(static_cast<std::size_t>(e.scope), 1)));
    event rest = e;
    rest.args = rest_;
    writer_.write_with(rest, "," + json_members(lifted_));
  }

  void finish(trace_info const& info) override {
    lift(info.details, chrome_header::is_kept_whole);
    trace_info rest = info;
    rest.details = rest_;
    writer_.finish_with(rest, lifted_);
  }

 private:
  /// Puts the chosen fields into `lifted_`, and the others into `rest_`.
  void lift(field_list fields, std::predicate<std::string_view> auto is_chosen) {
    constexpr std::string_view prefix = "tracelet.";
    lifted_.clear();
    rest_.clear();
    for_each_value(fields, [&](field_list value) {
      if (!is_chosen(value[0].key)) return append(rest_, value);
      lifted_.push_back(value[0]);
      if (value[0].key.starts_with(prefix)) lifted_.back().key.remove_prefix(prefix.size());
      append(lifted_, value.subspan(1));
    });
  }

  json_writer writer_;
  std::vector<field> lifted_, rest_;
};

}  // namespace tracelet::analysis
