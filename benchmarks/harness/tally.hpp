#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <tracelet/tracelet.hpp>

namespace bench {

inline void require(tracelet::status const& result) {
  if (!result) throw std::runtime_error("the tracer failed: " + result.message());
}

struct tally {
  std::uint64_t kept = 0, dropped = 0, overwritten = 0;

  /// Throws unless each of the spans that were `made` was either kept or counted as lost.
  tally const& accounting_for(std::int64_t made) const {
    if (kept + dropped + overwritten == static_cast<std::uint64_t>(made)) return *this;
    throw std::runtime_error("of " + std::to_string(made) + " spans, " + std::to_string(kept) +
                             " were kept, " + std::to_string(dropped) + " dropped and " +
                             std::to_string(overwritten) + " overwritten");
  }
};

/// An output that counts the spans of a trace. An output has no part in recording.
class counting {
 public:
  /// Of the trace that was finished last.
  static inline tally last;

  void write(tracelet::event const& e) {
    if (e.kind == tracelet::event_kind::span && e.category != "tracelet") ++spans_;
  }
  void finish(tracelet::trace_info const& info) const {
    last = {spans_, info.dropped_events, info.overwritten_events};
  }

 private:
  std::uint64_t spans_ = 0;
};

template <class... Policies>
using counted = tracelet::tracer<counting, Policies...>;

/// A tracer has a journal only if it writes a file.
using journalled =
    tracelet::tracer<tracelet::output::tee<tracelet::output::binary<"journal.tracelet">, counting>>;

/// Ends `T`'s trace, and says what became of the spans that were `made`.
template <class T>
tally settle(std::int64_t made) {
  require(T::shutdown());
  return counting::last.accounting_for(made);
}

}  // namespace bench
