#include <tracelet/analysis/trace_summary.hpp>
#include <tracelet/stats/totals_table.hpp>

#include "analysis/import/runs/find_runs.hpp"
#include "analysis/queries/selected_trace.hpp"
#include "analysis/queries/span_groups.hpp"

namespace tracelet {
inline namespace TRACELET_READING_ABI {

trace_summary::trace_summary(std::vector<std::string> const& paths,
                             summary_options const& options) {
  using namespace analysis;
  note_list notes;
  span_groups groups;
  for_each_run(runs_at(paths, notes), {options}, notes,
               [&](selected_trace& trace) { groups.add(trace.rows); });
  for (std::string const& note : groups.notes()) notes.note(note);
  names_.reserve(groups.size());  // so that the views stay valid
  for (span_group const* group : groups.ranking())
    rows_.emplace_back(group->totals()).name = names_.emplace_back(group->name);
  if (is_saturated(rows_)) notes.note(saturated_note);
  notes_ = std::move(notes.all);
}

}  // namespace TRACELET_READING_ABI
}  // namespace tracelet
