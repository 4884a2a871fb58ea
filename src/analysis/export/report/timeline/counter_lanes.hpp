#pragma once

#include "analysis/export/report/report_thinning.hpp"
#include "analysis/export/report/timeline/detail_plan.hpp"
#include "analysis/export/report/timeline/places.hpp"
#include "analysis/queries/summary_rows.hpp"

namespace tracelet::analysis {

/// The counters of a timeline: those with the most samples, as fine as the spans above them.
class counter_lanes {
 public:
  static constexpr std::size_t most = 48;

  explicit counter_lanes(selection const& spans) {
    for_each_counter(spans,
                     [&](counter_row const& totals, std::span<counter_sample const> samples) {
                       all_.push_back({totals, samples});
                     });
    shown_ = heaviest(all_.size(), most, [&](std::size_t at) { return all_[at].samples.size(); });
  }

  std::size_t left_out() const noexcept { return all_.size() - shown_.size(); }

  /// Tells the plan of each sample. A grain of time keeps up to three.
  void count(detail_plan& plan) const {
    for (std::size_t const at : shown_) {
      std::int64_t last_ns = all_[at].samples.front().time_ns;
      for (counter_sample const& sample : all_[at].samples) {
        std::int64_t const advance_ns = sample.time_ns - std::exchange(last_ns, sample.time_ns);
        plan.count(sample.time_ns, 3 * std::min(advance_ns, INT64_MAX / 3));
      }
    }
  }

  /// Each has its totals, and for each sample the time since the last and the value.
  page_value value(detail_plan const& plan, timeline_places const& places) const {
    return page_value::array(shown_, [&](std::size_t at) {
      std::vector<page_value> flat;
      std::int64_t last_ns = 0;
      for (counter_sample const& sample : thinned(all_[at].samples, plan)) {
        std::int64_t const time_ns = places.time(sample.time_ns);
        flat.insert(flat.end(), {time_ns - std::exchange(last_ns, time_ns), sample.value});
      }
      return page_value::object(all_[at].totals,
                                {{"points", page_value::array(flat, std::identity())}});
    });
  }

 private:
  struct lane {
    counter_row totals;
    std::span<counter_sample const> samples;
  };

  static std::vector<counter_sample> thinned(std::span<counter_sample const> rest,
                                             detail_plan const& plan) {
    std::vector<counter_sample> kept;
    for (auto const& [time, grain_ns] : plan.stretches()) {
      auto const end = std::ranges::lower_bound(rest, time.to_ns, {}, &counter_sample::time_ns);
      std::span<counter_sample const> const own(rest.begin(), end);
      rest = rest.subspan(own.size());
      if (own.empty()) continue;
      std::int64_t const length_ns = own.back().time_ns - own.front().time_ns;
      std::vector<counter_sample> const some = thin_samples(
          own, grain_ns != 0
                   ? std::min(static_cast<std::size_t>(length_ns / grain_ns), own.size()) + 1
                   : own.size());
      kept.insert(kept.end(), some.begin(), some.end());
    }
    return kept;
  }

  std::vector<lane> all_;
  std::vector<std::size_t> shown_;
};

}  // namespace tracelet::analysis
