#pragma once

#include <string>
#include <tracelet/tracelet.hpp>

/// A file output for streamed traces, which cannot be JSON. It spells what run.sh looks for as JSON
/// does.
struct names {
  static constexpr std::string_view suffix = ".names";

  explicit names(tracelet::byte_sink& to) : out(&to) {}

  void write(tracelet::event const& e) const {
    if (e.kind == tracelet::event_kind::begin) return;
    out->write(std::string(R"({"name":")").append(e.name).append("\"\n"));
  }
  void finish(tracelet::trace_info const& info) const {
    out->write(R"("dropped_events":)" + std::to_string(info.dropped_events));
  }

  tracelet::byte_sink* out;
};
