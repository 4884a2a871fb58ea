#pragma once

#include <functional>
#include <string_view>
#include <tracelet/analysis/spans/span_table.hpp>
#include <vector>

#include "common/counter_table.hpp"
#include "common/sample_table.hpp"
#include "input/run_files.hpp"

namespace tracelet::cli {

/// One trace, as the tables need it.
struct traced_run {
  traced_run(run_files from, summary_options const& options)
      : files(std::move(from)), spans(options), counters(options) {}

  run_files files;
  span_table spans;
  // These two are empty unless they were asked for.
  counter_table counters;
  sample_table samples;
  trace_notes reading;  // the reader's notes
};

struct run_reading {
  summary_options selection = {};
  std::size_t jobs = 0;         // one for each core
  bool device_time = false;     // see `write_device_time`
  bool with_details = false;    // counters and samples
  bool for_comparison = false;  // threads and processes go by their names alone
};

/// Reads several at once, and then for each in turn prints its notes and calls `visit`.
void for_each_run(std::vector<run_files> const& runs, run_reading const& how,
                  std::function<void(traced_run const&)> const& visit);

}  // namespace tracelet::cli
