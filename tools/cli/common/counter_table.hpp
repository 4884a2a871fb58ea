#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tracelet/analysis/keyed_list.hpp>
#include <tracelet/analysis/spans/span_rules.hpp>
#include <tracelet/analysis/spans/thread_names.hpp>
#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/format/json/text.hpp>
#include <utility>
#include <vector>

#include "common/library.hpp"

namespace tracelet::cli {

struct counter_sample {
  std::int64_t time_ns;
  double value;
};

/// One key of one counter in one process.
struct counter_series {
  std::string name;
  std::uint32_t pid;
  std::vector<counter_sample> samples = {};
};

/// Takes one trace, and holds the finite samples of its counters that the options select.
class counter_table final : public event_sink {
 public:
  explicit counter_table(summary_options options = {}) : options_(std::move(options)) {}

  void write(event const& e) override {
    origin_.write(e);
    threads_.read(e);
    if (e.kind != event_kind::counter || !in_categories(e.category, options_.categories)) return;
    for (std::size_t at = 0; at < e.args.size(); at = skip_value(e.args, at)) {
      field const& f = e.args[at];
      if (!f.is_number() || !is_finite(f.as_real())) continue;
      auto const make = [&] {
        bool const needs_key = f.key != "value" && f.key != e.name && !f.key.empty();
        return counter_series{needs_key ? join({e.name, " ", f.key}) : std::string(e.name), e.pid};
      };
      series_[series_.number(make, e.name, f.key, e.pid)].samples.push_back(
          {e.time_ns, f.as_real()});
    }
  }

  void finish(trace_info const& /*info*/) override {
    time_window const window = origin_.resolve(options_.window);
    for (counter_series& series : series_) {
      for (counter_sample& sample : series.samples) sample.time_ns -= origin_.origin_ns();
      std::erase_if(series.samples, [window](counter_sample const& sample) {
        return !touches(window, sample.time_ns, 0);
      });
      std::stable_sort(series.samples.begin(), series.samples.end(),
                       [](auto const& a, auto const& b) { return a.time_ns < b.time_ns; });
    }
  }

  /// After `finish`, samples are in order of time since the first event. A series may have none.
  keyed_list<counter_series> const& series() const noexcept { return series_; }
  thread_names const& threads() const noexcept { return threads_; }

 private:
  summary_options options_;
  keyed_list<counter_series> series_;
  origin_finder origin_;
  thread_names threads_;
};

}  // namespace tracelet::cli
