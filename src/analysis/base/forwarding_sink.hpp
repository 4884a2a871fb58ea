#pragma once

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// Passes a trace on unchanged. A filter derives from it, and overrides what it changes.
class forwarding_sink : public event_sink {
 public:
  explicit forwarding_sink(event_sink& next) noexcept : next_(&next) {}

  void start(trace_info const& info) override { next_->start(info); }
  void write(event const& e) override { next_->write(e); }
  void flush(trace_info const& info) override { next_->flush(info); }
  void finish(trace_info const& info) override { next_->finish(info); }

 protected:
  event_sink& next() const noexcept { return *next_; }

 private:
  event_sink* next_;
};

}  // namespace tracelet::analysis
