#include "analysis/base/plain_text.hpp"
#include "analysis/import/runs/find_runs.hpp"
#include "analysis/queries/gpu/gpu_tables.hpp"
#include "common/console.hpp"
#include "common/options.hpp"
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
        {"--table", "TABLE",
         "Only time, idle, operators, annotations, kernels, communication, launches or syncs"},
        choice_into(table_, {"time", "idle", "operators", "annotations", "kernels", "communication",
                             "launches", "syncs"}));
    options.values(
        {"--communication", "GLOBS", "Further kernels, or operators, that count as communication"},
        communication_);
    selection_.declare(options);
    order_.declare(options);
    format_.declare(options);
  }

  exit_status run() override {
    gpu_tables const found = read_gpu_tables(runs_at(files_, console()), selection_.get(),
                                             parse_lists(communication_, true), console());
    bool const for_people = format_.for_people();
    if (table_.empty() && for_people) return print_overview(found);
    std::vector<table> tables = tables_of(found, for_people);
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
  static std::vector<table> tables_of(gpu_tables const& found, bool shortens_names) {
    return {make_table("time", "Each device's time", found.time()),
            make_table("idle", "Each stream's gaps", found.idle()),
            make_table("operators", "Device time by operator", found.operators()),
            make_table("annotations", "Device time by annotation", found.annotations()),
            make_table("kernels", "Kernels and copies", found.kernels(shortens_names)),
            make_table("communication", "Counted as communication",
                       found.communication(shortens_names)),
            make_table("launches", "From launch to start", found.launches(shortens_names)),
            make_table("syncs", "Where the host waited for a device", found.syncs())};
  }

  std::vector<std::string> findings_for(gpu_tables const& found) const {
    if (table_ == "idle") return found.gap_findings();
    if (table_ == "launches") return found.launch_findings();
    return table_ == "time" ? std::vector{found.finding()} : std::vector<std::string>();
  }

  exit_status print_overview(gpu_tables const& found) const {
    constexpr std::size_t usual_rows = 5;
    std::vector<table> tables = tables_of(found, true);
    std::erase_if(tables, [](table const& t) {
      return t.key != "time" && t.key != "operators" && t.key != "kernels" &&
             (t.key != "communication" || t.rows.empty());
    });
    table& time = tables[0];
    time.caption = found.finding();
    for (auto const& lines :
         {found.gap_findings(), found.launch_findings(), found.sync_findings()}) {
      for (std::string const& line : lines)
        time.footnote += fmt::format("{}{}", time.footnote.empty() ? "" : "\n", printable(line));
    }
    if (!time.rows.empty()) time.remove_empty_columns();
    for (table& t : std::span(tables).subspan(1)) {
      order_.apply(t);
      if (order_.top() == SIZE_MAX && t.rows.size() > usual_rows) t.rows.resize(usual_rows);
    }
    format_.print(tables);
    return done;
  }

  std::vector<std::string> files_, communication_;
  std::string table_;
  selection_options selection_;
  order_options order_;
  format_option format_;
};

}  // namespace

std::unique_ptr<subcommand> make_gpu() { return std::make_unique<gpu_command>(); }

}  // namespace tracelet::cli
