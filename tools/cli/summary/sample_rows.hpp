#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "input/traced_run.hpp"
#include "table/table.hpp"

namespace tracelet::cli {

struct sample_row {
  BOOST_HANA_DEFINE_STRUCT(sample_row, (std::string, name), (std::uint64_t, samples),
                           (percentage, percent), (std::string, function));
};

/// Counts the samples by their innermost span's row, and by the function that was running.
class sample_rows {
 public:
  /// The samples outside all spans are left out unless `has_rest`.
  void add(traced_run const& run, bool has_rest) {
    std::vector<std::uint32_t> labels(run.samples.samples().size(), outside);
    run.spans.for_each([&](span_record const& span) {
      run.samples.assign(run.spans, span, span.label(), labels);
    });
    for (std::size_t at = 0; at < labels.size(); ++at) {
      if (labels[at] == sample_table::no_owner || (labels[at] == outside && !has_rest)) continue;
      std::string const name =
          labels[at] == outside ? "(no span)" : run.spans.group_name(labels[at]);
      std::string_view const function =
          run.samples.stack_of(run.samples.samples()[at]).functions.back();
      ++rows_[rows_.number(
                  [&] {
                    return sample_row{name, 0, {}, std::string(function)};
                  },
                  name, function)]
            .samples;
      ++totals_.at(name);
    }
  }

  /// The names with the most samples first, each with its hottest function first. Shares are of the
  /// name's.
  std::vector<sample_row> rows() {
    std::vector<std::pair<std::int64_t, sample_row>> ranked;
    for (sample_row row : rows_) {
      std::int64_t const total = totals_.at(row.name);
      row.percent = share_of(static_cast<std::int64_t>(row.samples), total);
      ranked.emplace_back(total, std::move(row));
    }
    std::sort(ranked.begin(), ranked.end(), [](auto const& a, auto const& b) {
      return std::tie(b.first, a.second.name, b.second.samples, a.second.function) <
             std::tie(a.first, b.second.name, a.second.samples, b.second.function);
    });
    std::vector<sample_row> all;
    all.reserve(ranked.size());
    for (auto& entry : ranked) all.push_back(std::move(entry.second));
    return all;
  }

 private:
  static constexpr std::uint32_t outside = sample_table::no_owner - 1;

  keyed_list<sample_row> rows_;
  keyed_list<std::int64_t> totals_;
};

}  // namespace tracelet::cli
