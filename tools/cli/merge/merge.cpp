#include "merge/merge.hpp"

#include <filesystem>
#include <memory>

#include "common/console.hpp"
#include "common/options.hpp"
#include "input/input.hpp"
#include "input/window_filter.hpp"
#include "merge/forgotten_output.hpp"
#include "merge/merger.hpp"
#include "output/output_options.hpp"
#include "output/tie_order.hpp"
#include "output/time_shift.hpp"

namespace tracelet::cli {
namespace {

void note_shared_ranks(merge_surveys const& traces) {
  std::unordered_set<std::int64_t> ranks;
  for (merge_survey const& trace : traces) {
    auto const rank = rank_of_trace(trace.info, trace.path);
    if (!rank || ranks.insert(*rank).second) continue;
    print_notes(trace.path, {join({"an earlier file has ", rank_label(*rank), " too"})});
  }
}

void note_shared_pids(merge_surveys const& traces) {
  std::unordered_set<std::uint32_t> pids;
  for (merge_survey const& trace : traces) {
    std::uint64_t shared = 0;
    for (auto const& process : trace.processes)
      shared += pids.insert(process.first).second ? 0U : 1U;
    trace_notes notes;
    note_count(notes,
               "processes that an earlier file has too, which become one; their threads stay apart",
               shared);
    print_notes(trace.path, notes);
  }
}

// Two passes, since a file may tell its rank and its base time only at its end.
void merge(std::vector<run_files> const& runs, merge_rules const& rules, std::string_view suffix,
           event_sink& out) {
  std::vector<rereadable_input> inputs;
  merge_surveys traces;
  std::vector<tie_map> misordered;
  bool const mend_ties = suffix == "json";
  for (run_files const& run : runs) {
    event_sink& survey = traces.emplace_back(run.paths()[0], rules.marker);
    tie_finder ties(survey);
    inputs.emplace_back(run).read(mend_ties ? ties : survey, merge_survey::needed_input());
    misordered.push_back(ties.take_misordered());
  }
  alignment const times = align(traces, rules.marker);
  for (std::string const& note : times.notes) print_note(note);
  note_shared_ranks(traces);

  origin_finder extent;
  for (std::size_t at = 0; at < traces.size(); ++at) {
    merge_survey const& trace = traces[at];
    if (!trace.first_ns || !trace.last_ns) continue;
    extent.cover(*trace.first_ns + times.offsets_ns[at], *trace.last_ns + times.offsets_ns[at]);
  }
  time_shift shift(out, suffix == "pftrace" ? extent.origin_ns() : 0);
  // Folded stacks cut their spans to the window by themselves.
  window_filter filter(shift, suffix == "folded" ? time_window() : rules.window, extent);
  merger all(traces, times, filter, rules);
  if (rules.keeps_pids) note_shared_pids(traces);
  all.begin();
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    tie_mender mender(all, std::move(misordered[at]));
    inputs[at].read(mender, {.tensor_data = true});
  }
  all.end();
  for (std::string const& note : filter.notes()) print_note(note);
  for (std::string const& note : shift.notes()) print_note(note);
}

class merge_command final : public subcommand {
 public:
  help describe() const override {
    return {"merge", "Put the traces of many ranks or processes on one timeline",
            "  tracelet merge trace-*-rank*.json.gz -o job.pftrace\n"
            "  tracelet merge host1.json host2.json -o job.json --align barrier"};
  }

  void declare(option_list& options) override {
    options.values({"FILE", "", "Traces or folders of them; - is standard input", true}, files_);
    output_.declare(options);
    options.is_followed("--output", inputs_follow_);
    window_.declare(options);
    options.value({"--align", "NAME", "Align by the first instant or span's end of this name"},
                  [this](std::string const& given) { rules_.marker = given; });
    options.flag("--keep-pids", "Give no process a new id, so that the ids match those in logs",
                 rules_.keeps_pids);
  }

  exit_status run() override {
    rules_.window = window_.get();
    std::vector<run_files> const runs = runs_at(files_);
    for (run_files const& run : runs) output_.require_other_than(run);
    if (inputs_follow_ || rank_in_name(std::filesystem::path(output_.path()).filename().string())) {
      require_no_input_at(output_.path(), runs);
    }
    merge_runs(runs, output_, rules_);
    return done;
  }

 private:
  merge_rules rules_;
  std::vector<std::string> files_;
  bool inputs_follow_ = false;

  window_options window_;

  output_options output_;
};

}  // namespace

void merge_runs(std::vector<run_files> const& runs, output_options const& output,
                merge_rules const& rules) {
  output.write([&](event_sink& out) { merge(runs, rules, output.suffix(), out); },
               {.window = rules.window});
}

std::unique_ptr<subcommand> make_merge() { return std::make_unique<merge_command>(); }

}  // namespace tracelet::cli
