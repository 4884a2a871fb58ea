#pragma once

#include <tracelet/base/compiler.hpp>
#include <tracelet/event/event.hpp>

namespace tracelet {
inline namespace TRACELET_READING_ABI {

/// Takes one trace: `start`, any number of `write`s, then `finish`.
class event_sink {
 public:
  event_sink() = default;
  event_sink(event_sink const&) = delete;
  event_sink& operator=(event_sink const&) = delete;
  virtual ~event_sink() = default;

  /// Gets what is known before the events. A file may say the rest only at its end.
  virtual void start(trace_info const& /*info*/) {}
  virtual void write(event const& e) = 0;
  /// A pause in a streamed trace: pass on all that is held, so that a crash would not lose it.
  virtual void flush(trace_info const& /*info*/) {}
  virtual void finish(trace_info const& /*info*/) {}

  /// Announced spans of one thread and depth, each with no event between its begin and its end.
  struct leaves {
    std::span<event const> spans;
  };

  /// For our own writers. Most spans are leaves, and they take those faster in a row.
  TRACELET_DETAIL_LIGHT virtual void write_leaves(leaves row) {
    for (event const& span : row.spans) {
      event begin = span;
      begin.kind = event_kind::begin;
      begin.announced = false;
      begin.duration_ns = 0;
      write(begin);
      write(span);
    }
  }
};

}  // namespace TRACELET_READING_ABI
}  // namespace tracelet
