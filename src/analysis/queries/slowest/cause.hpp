#pragma once

#include "analysis/queries/slowest/time_account.hpp"

namespace tracelet::analysis {

enum class cause : std::uint8_t {
  tracer,
  gc,
  lock,
  waiting,
  blocked,
  preempted,
  faults,
  work,
  unknown
};

std::string_view name_of(cause what) noexcept;

/// How some time was spent, and how the same part of a typical call was.
struct time_contrast {
  double more(double time_account::*figure) const noexcept {
    return slow.*figure - typical.*figure;
  }

  time_account slow, typical = {};
};

/// What a finding rests on, the surest first.
enum class cause_basis : std::uint8_t { spans, usage, perf, none };

struct diagnosis {
  cause what = cause::unknown;
  cause_basis from = cause_basis::none;  // for `unknown`, the best that there was
  std::size_t link = 0;                  // of the chain
};

/// The cause of more than half of the excess. `chain` leads from the place that holds the excess
/// up to the whole call, and may be that alone.
diagnosis diagnose(std::span<time_contrast const> chain) noexcept;

/// The figures behind a finding, for a reader.
std::string evidence_text(diagnosis const& found, std::span<time_contrast const> chain);

}  // namespace tracelet::analysis
