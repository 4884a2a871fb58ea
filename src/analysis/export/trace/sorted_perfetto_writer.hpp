#pragma once

#include <tracelet/format/perfetto/writer.hpp>

#include "analysis/export/trace/async_tracks.hpp"
#include "analysis/export/trace/event_sorter.hpp"
#include "analysis/export/trace/tie_order.hpp"

namespace tracelet::analysis {

/// `perfetto_writer` holds whole spans and arrows until it knows their order. This tells it, so
/// that it holds few.
class sorted_perfetto_writer final : public event_sink {
 public:
  sorted_perfetto_writer(byte_sink& out, scratch& memory) noexcept : writer_(out, memory) {}

  void write(event const& e) override {
    if (e.kind == event_kind::async_span || e.kind == event_kind::async_instant)
      return async_.write(e);
    bool const is_arrow = e.kind >= event_kind::flow_start && e.kind <= event_kind::flow_end;
    is_arrow || (e.kind == event_kind::span && !e.announced) ? ties_.write(e) : writer_.write(e);
  }

  void finish(trace_info const& info) override {
    constexpr std::size_t batch = 4096;
    async_tracks tracks(writer_);
    async_.take_all([&](event const& e) { tracks.add(e); });
    tracks.finish();

    tie_mender mender(writer_, ties_.take_misordered());
    std::size_t held = 0;
    std::uint64_t thread = 0;
    std::int64_t time_ns = 0;
    sorter_.take_all([&](event const& e) {
      if (++held > batch && (thread_key(e) != thread || e.time_ns != time_ns)) {
        writer_.write_sorted_before(thread_key(e) == thread ? e.time_ns : INT64_MAX);
        held = 0;
      }
      thread = thread_key(e);
      time_ns = e.time_ns;
      mender.write(e);
    });
    mender.finish(info);
  }

 private:
  perfetto_writer writer_;
  event_sorter sorter_, async_{false};
  tie_finder ties_{sorter_};
};

}  // namespace tracelet::analysis
