#pragma once

#include <tracelet/analysis/event_spool.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/event/stored_event.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Takes one trace, and gives it again as often as is needed.
class spooled_trace final : public event_sink {
 public:
  void write(event const& e) override { events_.put(e); }

  void finish(trace_info const& info) override {
    details_.append(info.details);
    info_ = info;
    info_.details = details_.view();
  }

  void replay(event_sink& sink) {
    sink.start(info_);
    events_.replay(sink);
    sink.finish(info_);
  }

 private:
  event_spool events_;
  trace_info info_;
  stored_fields details_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
