#include <filesystem>
#include <memory>
#include <stdexcept>

#include "common/console.hpp"
#include "common/input.hpp"
#include "merge/merger.hpp"
#include "output/output_options.hpp"
#include "output/tie_order.hpp"

namespace tracelet::cli {
namespace {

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
    options.value({"--align", "NAME", "Align by the first instant or span's end of this name"},
                  [this](std::string const& given) { marker_ = given; });
  }

  exit_status run() override {
    files_ = runs_at(files_);
    require_one_standard_input(files_);
    for (std::string const& path : files_) output_.require_other_than(path);
    // What "-o trace-rank*.json" comes to.
    if (std::error_code ignored;
        rank_of_trace({}, output_.path()) && std::filesystem::exists(output_.path(), ignored)) {
      throw std::invalid_argument(
          output_.path() +
          ": this is named as one rank's trace; choose another name for the output");
    }
    output_.write([this](event_sink& out) { merge(out); });
    return done;
  }

 private:
  // Two passes, since a file may tell its rank and its base time only at its end.
  void merge(event_sink& out) const {
    std::vector<rereadable_input> inputs;
    merge_surveys traces;
    std::vector<tie_map> misordered;
    bool const mend_ties = output_.suffix() == "json";
    for (std::string const& path : files_) {
      event_sink& survey = traces.emplace_back(path, marker_);
      tie_finder ties(survey);
      inputs.emplace_back(path).read(mend_ties ? ties : survey, merge_survey::needed_input());
      misordered.push_back(ties.take_misordered());
    }
    alignment const times = align(traces, marker_);
    for (std::string const& note : times.notes) print_note(note);
    note_shared_ranks(traces);

    merger all(traces, times, out);
    all.begin();
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      tie_mender mender(all, std::move(misordered[at]));
      inputs[at].read(mender, {.tensor_data = true});
    }
    all.end();
  }

  static void note_shared_ranks(merge_surveys const& traces) {
    std::unordered_set<std::int64_t> ranks;
    for (merge_survey const& trace : traces) {
      auto const rank = rank_of_trace(trace.info, trace.path);
      if (!rank || ranks.insert(*rank).second) continue;
      print_notes(trace.path, {join({"an earlier file has ", rank_label(*rank), " too"})});
    }
  }

  std::vector<std::string> files_;
  std::optional<std::string> marker_;
  output_options output_;
};

}  // namespace

std::unique_ptr<subcommand> make_merge() { return std::make_unique<merge_command>(); }

}  // namespace tracelet::cli
