#include <memory>
#include <set>
#include <stdexcept>

#include "common/console.hpp"
#include "common/options.hpp"
#include "common/plain_text.hpp"
#include "common/ranks.hpp"
#include "gpu/gpu_tables.hpp"
#include "input/in_parallel.hpp"
#include "input/input.hpp"
#include "table/table_options.hpp"

namespace tracelet::cli {

namespace {

class gpu_command final : public subcommand {
 public:
  help describe() const override {
    return {"gpu", "How busy each GPU was, what it ran for whom, and why it idled",
            "  tracelet gpu torch.json.gz\n"
            "  tracelet gpu ranks/ --table time --skip-steps 1\n"
            "  tracelet gpu torch.json.gz --table operators --format csv"};
  }

  void declare(option_list& options) override {
    options.values({"FILE", "", "Traces or folders of them; - is standard input", true}, files_);
    options.value(
        {"--table", "TABLE", "Only time, idle, operators, annotations, kernels, launches or syncs"},
        choice_into(table_,
                    {"time", "idle", "operators", "annotations", "kernels", "launches", "syncs"}));
    selection_.declare(options);
    order_.declare(options);
    format_.declare(options);
  }

  exit_status run() override {
    gpu_tables const found = read(runs_at(files_));
    bool const for_people = format_.for_people();
    if (table_.empty() && for_people) return print_overview(found);
    std::vector<table> tables = {found.time(),
                                 found.idle(),
                                 found.operators(),
                                 found.annotations(),
                                 found.kernels(for_people),
                                 found.launches(for_people),
                                 found.syncs()};
    std::erase_if(tables, [&](table const& t) { return !table_.empty() && t.key != table_; });
    for (table& t : tables) {
      order_.apply(t);
      if (for_people && !t.rows.empty()) t.remove_empty_columns();
    }
    if (table_.empty()) {
      format_.print(tables);
    } else {
      format_.print(std::move(tables[0]),
                    for_people ? findings_for(found) : std::vector<std::string>());
    }
    return done;
  }

 private:
  gpu_tables read(std::vector<run_files> const& runs) const {
    struct reading {
      run_files const* run;
      std::unique_ptr<device_trace> trace;
      trace_notes notes = {};
    };
    summary_options const selection = selection_.get();
    gpu_tables found(selection);
    std::set<std::int64_t> ranks;
    bool has_activities = false;
    auto const read_one = [&](std::size_t at) {
      reading next{&runs[at], std::make_unique<device_trace>(selection)};
      next.notes = read_quietly(runs[at], *next.trace, next.trace->needed_input());
      return next;
    };
    in_parallel(runs.size(), 0, read_one, [&](reading const& next) {
      std::string const& path = next.run->name();
      print_notes(path, next.notes);
      if (runs.size() == 1 && !next.trace->has_activities())
        throw trace_error(input_name(path) + ": " + next.trace->notes().front());
      print_notes(path, next.trace->notes());
      has_activities = has_activities || next.trace->has_activities();
      auto const rank = rank_of_trace(next.trace->info(), path);
      bool const is_new_rank = rank && ranks.insert(*rank).second;
      found.add(*next.trace,
                runs.size() == 1 ? ""
                : is_new_rank    ? rank_label(*rank)
                                 : input_name(path),
                rank);
    });
    if (!has_activities) throw trace_error("none of the traces has device activity");
    return found;
  }

  std::vector<std::string> findings_for(gpu_tables const& found) const {
    if (table_ == "idle") return found.gap_findings();
    if (table_ == "launches") return found.launch_findings();
    return table_ == "time" ? std::vector{found.finding()} : std::vector<std::string>();
  }

  exit_status print_overview(gpu_tables const& found) const {
    constexpr std::size_t usual_rows = 5;
    std::vector<table> tables = {found.time(), found.operators(), found.kernels(true)};
    table& time = tables[0];
    time.caption = found.finding();
    for (auto const& lines :
         {found.gap_findings(), found.launch_findings(), found.sync_findings()}) {
      for (std::string const& line : lines)
        time.footnote += join({time.footnote.empty() ? "" : "\n", printable(line)});
    }
    if (!time.rows.empty()) time.remove_empty_columns();
    for (table& t : std::span(tables).subspan(1)) {
      order_.apply(t);
      if (order_.top() == SIZE_MAX && t.rows.size() > usual_rows) t.rows.resize(usual_rows);
    }
    format_.print(tables);
    return done;
  }

  std::vector<std::string> files_;
  std::string table_;
  selection_options selection_;
  order_options order_;
  format_option format_;
};

}  // namespace

std::unique_ptr<subcommand> make_gpu() { return std::make_unique<gpu_command>(); }

}  // namespace tracelet::cli
