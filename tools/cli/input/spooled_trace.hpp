#pragma once

#include <tracelet/analysis/read/event_spool.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/event/stored_event.hpp>

#include "common/library.hpp"

namespace tracelet::cli {

/// Takes one trace, and gives it again as often as is needed.
class spooled_trace final : public event_sink {
 public:
  void write(event const& e) override { events_.put(e); }

  void finish(trace_info const& info) override {
    details_ = stored_event(info.details);
    info_ = info;
    info_.details = details_.args();
  }

  trace_info const& info() const noexcept { return info_; }

  void replay(event_sink& sink) {
    sink.start(info_);
    events_.replay(sink);
    sink.finish(info_);
  }

 private:
  event_spool events_;
  trace_info info_;
  stored_event details_;
};

}  // namespace tracelet::cli
