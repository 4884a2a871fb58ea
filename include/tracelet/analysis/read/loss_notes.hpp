#pragma once

#include <tracelet/analysis/read/forwarding_sink.hpp>
#include <tracelet/analysis/read/trace_losses.hpp>
#include <tracelet/analysis/time_window.hpp>
#include <tracelet/analysis/trace_error.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// What a trace of any format says that it lacks.
inline void note_losses(trace_info const& info, trace_notes& notes) {
  if (info.truncated) {
    notes.insert(notes.begin(), "the trace is truncated; its complete events were read");
  }
  if (find_field(info.details, unfinished_run.key) != nullptr) {
    notes.emplace_back("the run did not finish: its program died, or is still running");
  }
  if (find_field(info.details, partial_detail.key) != nullptr) {
    notes.emplace_back("the trace is partial: it has only the newest of its journal's events");
  }
  note_count(notes, "events dropped while recording", info.dropped_events);
  note_count(notes, "events overwritten while recording", info.overwritten_events);
  if (auto const from_ns = complete_from_ns(info)) {
    std::string const from = timestamp_text(*from_ns);
    notes.push_back(
        join({"all threads are complete only from ", from,
              " on, and shares of earlier time mislead; select that window with --from ", from}));
  }
  if (find_field(info.details, continued_detail.key) != nullptr) {
    notes.emplace_back("the run goes on in its next file, and the spans still open count there");
  }
}

class loss_notes final : public forwarding_sink {
 public:
  loss_notes(event_sink& next, trace_notes& notes) noexcept
      : forwarding_sink(next), notes_(&notes) {}

  void write_leaves(leaves row) override { next().write_leaves(row); }

  void finish(trace_info const& info) override {
    note_losses(info, *notes_);
    forwarding_sink::finish(info);
  }

 private:
  trace_notes* notes_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
