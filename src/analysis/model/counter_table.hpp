#pragma once

#include <fmt/core.h>

#include <cmath>
#include <tracelet/format/viewer_rules.hpp>

#include "analysis/base/fields.hpp"
#include "analysis/base/keyed_list.hpp"

namespace tracelet::analysis {

struct counter_sample {
  std::int64_t time_ns;
  double value;
};

/// One key of one counter in one process.
struct counter_series {
  std::string name;
  std::uint32_t pid;
  std::string unit;
  std::vector<counter_sample> samples = {};
};

/// The finite samples of a trace's counters.
class counter_table {
 public:
  /// Ignores the events of other kinds.
  void add(event const& e) {
    if (e.kind != event_kind::counter) return;
    for_each_value(e.args, [&](field_list value) {
      field const& f = value[0];
      if (!f.is_number() || !std::isfinite(f.as_real())) return;
      auto const make = [&] {
        bool const needs_key = f.key != "value" && f.key != e.name && !f.key.empty();
        return counter_series{needs_key ? fmt::format("{} {}", e.name, f.key) : std::string(e.name),
                              e.pid, std::string(unit_of(e.category))};
      };
      series_[series_.number(make, e.name, f.key, e.pid)].samples.push_back(
          {e.time_ns, f.as_real()});
    });
  }

  /// Puts the samples in order of time.
  void finish() {
    for (counter_series& series : series_) {
      std::stable_sort(series.samples.begin(), series.samples.end(),
                       [](auto const& a, auto const& b) { return a.time_ns < b.time_ns; });
    }
  }

  auto begin() const noexcept { return series_.begin(); }
  auto end() const noexcept { return series_.end(); }

 private:
  keyed_list<counter_series> series_;
};

}  // namespace tracelet::analysis
