#include "analysis/export/merge/merge.hpp"

#include "analysis/export/merge/merger.hpp"
#include "analysis/export/trace/tie_order.hpp"
#include "analysis/export/trace/time_shift.hpp"
#include "analysis/export/trace/window_filter.hpp"
#include "analysis/import/runs/trace_input.hpp"

namespace tracelet::analysis {
namespace {

void note_shared_ranks(merge_surveys const& traces, shared_processes const& joined, listener& out) {
  std::unordered_set<std::int64_t> ranks;
  for (std::size_t at = 0; at < traces.size(); ++at) {
    merge_survey const& trace = traces[at];
    auto const rank = rank_of_trace(trace.info, trace.path);
    if (!rank || ranks.insert(*rank).second) continue;
    auto const joins = [&](auto const& own) { return joined.first_trace(at, own.first) != at; };
    if (std::ranges::any_of(trace.processes, joins)) continue;
    out.notes(trace.path, {fmt::format("an earlier file has {} too", rank_label(*rank))});
  }
}

void note_shared_pids(merge_surveys const& traces, shared_processes const& joined, listener& out) {
  std::unordered_set<std::uint32_t> pids;
  for (std::size_t at = 0; at < traces.size(); ++at) {
    merge_survey const& trace = traces[at];
    std::uint64_t shared = 0;
    for (auto const& process : trace.processes) {
      if (!pids.insert(process.first).second && joined.first_trace(at, process.first) == at)
        ++shared;
    }
    trace_notes notes;
    note_count(notes,
               "processes that an earlier file has too, which become one; their threads stay apart",
               shared);
    out.notes(trace.path, notes);
  }
}

// Two passes, since a file may tell its rank and its base time only at its end.
void merge(std::vector<run_files> const& runs, merge_rules const& rules, std::string_view suffix,
           event_sink& sink, listener& out) {
  std::vector<trace_input> inputs;
  merge_surveys traces;
  std::vector<misordered_ties> misordered;
  bool const mend_ties = suffix == "json";
  for (run_files const& run : runs) {
    event_sink& survey = traces.emplace_back(run.paths()[0], rules.marker);
    tie_finder ties(survey);
    inputs.emplace_back(run, out, passes::several)
        .read(mend_ties ? ties : survey, merge_survey::needed_input());
    inputs.back().tell();
    misordered.push_back(ties.take_misordered());
  }
  alignment const times = align(traces, rules.marker);
  for (std::string const& note : times.notes) out.note(note);
  shared_processes const joined(traces);
  for (std::string const& note : joined.notes()) out.note(note);
  note_shared_ranks(traces, joined, out);

  trace_outline extent;
  for (std::size_t at = 0; at < traces.size(); ++at) {
    merge_survey const& trace = traces[at];
    if (!trace.first_ns || !trace.last_ns) continue;
    extent.cover(*trace.first_ns + times.offsets_ns[at], *trace.last_ns + times.offsets_ns[at]);
  }
  time_shift shift(sink, suffix == "pftrace" ? extent.origin_ns() : 0);
  // Folded stacks cut their spans to the window by themselves.
  window_filter filter(shift, suffix == "folded" ? time_window() : rules.window, extent);
  merger all(traces, times, joined, filter, rules);
  if (rules.keeps_pids) note_shared_pids(traces, joined, out);
  all.begin();
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    tie_mender mender(all, std::move(misordered[at]));
    inputs[at].read(mender, {.tensor_data = true});
    inputs[at].tell();
  }
  all.end();
  for (std::string const& note : filter.notes()) out.note(note);
  for (std::string const& note : shift.notes()) out.note(note);
}

}  // namespace

void merge_runs(std::vector<run_files> const& runs, trace_target const& target,
                merge_rules const& rules, listener& out) {
  target.write([&](event_sink& sink) { merge(runs, rules, target.suffix, sink, out); },
               {.window = rules.window}, out);
}

}  // namespace tracelet::analysis
