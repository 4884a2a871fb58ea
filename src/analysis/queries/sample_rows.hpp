#pragma once

#include "analysis/model/grouping.hpp"
#include "analysis/queries/row_types.hpp"

namespace tracelet::analysis {

struct sample_row {
  BOOST_HANA_DEFINE_STRUCT(sample_row, (std::string, name), (std::uint64_t, samples),
                           (percentage, percent), (std::string, function));
};

/// Gives the samples within a span to `owner`, or to none if the span is not listed. Called in
/// nesting order, that leaves each with its innermost span's.
inline void assign_samples(trace_model const& model, selected_span const& span, std::uint32_t owner,
                           std::vector<std::uint32_t>& owners) {
  if (owners.empty() || span.place != span_place::thread) return;
  model.samples().assign(model.labels()[span.label].thread, span,
                         span.is_listed() ? owner : sample_table::no_owner, owners);
}

/// Counts the samples by their innermost span's row, and by the function that was running.
class sample_rows {
 public:
  /// The samples outside all spans count only if the whole trace is selected.
  void add(grouping& rows) {
    trace_model const& model = rows.spans().model();
    sample_table const& table = model.samples();
    std::vector<std::uint32_t> owners(table.samples().size(), is_whole_trace(rows.spans().options())
                                                                  ? outside
                                                                  : sample_table::no_owner);
    rows.spans().for_each(
        [&](selected_span const& span) { assign_samples(model, span, rows.key_of(span), owners); });
    for (std::size_t at = 0; at < owners.size(); ++at) {
      if (owners[at] == sample_table::no_owner) continue;
      std::string const name = owners[at] == outside ? "(no span)" : rows.name(owners[at]);
      std::string_view const function = table.stack_of(table.samples()[at]).functions.back();
      sample_row& row = rows_.at(name, function);
      if (row.samples++ == 0) std::tie(row.name, row.function) = std::pair(name, function);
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

}  // namespace tracelet::analysis
