#include "analysis/import/runs/find_runs.hpp"
#include "common/console.hpp"
#include "diff/gate_options.hpp"

namespace tracelet::cli {
namespace {

class diff_command final : public subcommand {
 public:
  help describe() const override {
    return {"diff", "What got slower or faster, with its uncertainty; a gate for CI",
            "  tracelet diff before.json after.json\n"
            "  tracelet diff main-runs/ branch-runs/ --paired --min-share 1 --fail-above 5"};
  }

  void declare(option_list& options) override {
    options.value({"BASE", "", "A trace, or a folder of repeated runs", true}, text_into(base_));
    options.value({"NEW", "", "The same, after the change", true}, text_into(next_));
    gate_.comparing.declare_pairs(options);
    gate_.declare(options);
  }

  exit_status run() override {
    side_reader reader = gate_.make_reader();
    require_one_standard_input({base_, next_});
    std::vector<run_files> base_runs = runs_at({base_}, console(), earlier_runs::kept),
                           next_runs = runs_at({next_}, console(), earlier_runs::kept);
    if (gate_.comparing.rules.is_paired) pair_up(base_runs, next_runs);
    diff_side base, next;
    reader.add(base_runs, base);
    reader.add(next_runs, next);
    comparison const found = compare_sides(base, next, gate_.comparing.rules);
    if (gate_.is_gate()) reader.require_something_to_judge(found, base_, next_);
    return gate_.conclude(found);
  }

 private:
  std::string base_, next_;
  gate_options gate_;
};

}  // namespace

std::unique_ptr<subcommand> make_diff() { return std::make_unique<diff_command>(); }

}  // namespace tracelet::cli
