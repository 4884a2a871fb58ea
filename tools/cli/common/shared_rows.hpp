#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tracelet/analysis/spans/span_table.hpp>
#include <vector>

#include "common/counter_table.hpp"
#include "table/table.hpp"

namespace tracelet::cli {

// The rows that both `summary` and `report` show.

struct counter_row {
  BOOST_HANA_DEFINE_STRUCT(counter_row, (std::string, name), (std::uint64_t, samples),
                           (double, min), (double, mean), (double, max), (double, last),
                           (std::string, process));
};

struct open_row {
  BOOST_HANA_DEFINE_STRUCT(open_row, (std::string, name), (std::string, thread),
                           (nanoseconds, began), (nanoseconds, open_for), (mark, async));
};

inline void add_counter_rows(std::vector<counter_row>& rows, counter_table const& counters) {
  for (counter_series const& series : counters.series()) {
    if (series.samples.empty()) continue;
    double const last = series.samples.back().value;
    std::string const process = counters.threads().process(series.pid);
    counter_row row{series.name, series.samples.size(), last, 0, last, last, process};
    long double sum = 0;
    for (counter_sample const& sample : series.samples) {
      row.min = std::min(row.min, sample.value);
      row.max = std::max(row.max, sample.value);
      sum += sample.value;
    }
    row.mean = static_cast<double>(sum / static_cast<long double>(row.samples));
    rows.push_back(row);
  }
}

/// The spans still open at the trace's end: by thread, outermost first.
inline void add_open_rows(std::vector<open_row>& rows, span_table const& spans) {
  for (span_record const& span : spans.unfinished()) {
    span_context const& context = spans.labels().context(span.label());
    rows.push_back({std::string(spans.labels().name(span.label())),
                    spans.threads().thread(context.pid, context.tid), nanoseconds(span.start_ns),
                    nanoseconds(span.duration_ns()), mark{context.place == span_place::async}});
  }
}

}  // namespace tracelet::cli
