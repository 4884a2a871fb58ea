#pragma once

#include <fmt/core.h>

#include <tracelet/format/json/writer.hpp>
#include "analysis/base/times.hpp"
#include "analysis/export/trace/async_arrows.hpp"
#include "analysis/import/json/chrome_header.hpp"
#include "analysis/import/thread_time.hpp"

namespace tracelet::analysis {

/// `json_writer`, with what other tools' traces have beside ours put back in its place.
class chrome_writer final : public event_sink {
 public:
  chrome_writer(byte_sink& out, scratch& memory) noexcept : writer_(out, memory) {}

  void start(trace_info const& info) override { writer_.start(info); }

  void write(event const& e) override {
    auto const is_time = [&](field const& f) {
      return e.kind != event_kind::async_span &&
             (f.key == thread_start_key || f.key == thread_length_key);
    };
    auto const is_binding = [&](field const& f) {
      return is_span(e) && is_flow(f) && f.key == bind_key;
    };
    auto const is_member = [&](field const& f) { return is_time(f) || is_binding(f); };
    if (e.announced || (!is_span(e) && e.kind != event_kind::instant) ||
        std::ranges::none_of(e.args, is_member))
      return writer_.write(e);
    lift(e.args, is_member);
    std::string id;
    for (field& f : lifted_) {
      if (!is_flow(f)) continue;
      id = fmt::format("{:#x}", f.bits);
      f = {field_kind::boolean, f.kind == field_kind::flow_in ? "flow_in" : "flow_out", 1};
    }
    if (!id.empty()) lifted_.push_back(text_field(bind_key, id));
    if (e.kind == event_kind::instant)
      lifted_.push_back(
          text_field("s", std::string_view("tpgt").substr(static_cast<std::size_t>(e.scope), 1)));
    event rest = e;
    rest.args = rest_;
    writer_.write_with(rest, lifted_.empty() ? "" : "," + json_members(lifted_));
  }

  void finish(trace_info const& info) override {
    lift(info.details, [](field const& f) { return chrome_header::is_kept_whole(f.key); });
    trace_info rest = info;
    rest.details = rest_;
    writer_.finish_with(rest, lifted_);
  }

 private:
  /// Puts the chosen fields into `lifted_`, and the others into `rest_`.
  void lift(field_list fields, std::predicate<field const&> auto is_chosen) {
    constexpr std::string_view prefix = "tracelet.";
    lifted_.clear();
    rest_.clear();
    for_each_value(fields, [&](field_list value) {
      if (!is_chosen(value[0])) return append(rest_, value);
      lifted_.push_back(value[0]);
      if (value[0].key.starts_with(prefix)) lifted_.back().key.remove_prefix(prefix.size());
      append(lifted_, value.subspan(1));
    });
  }

  json_writer writer_;
  std::vector<field> lifted_, rest_;
};

}  // namespace tracelet::analysis
