#include <filesystem>

#include "analysis/queries/diff/look_plan.hpp"
#include "common/console.hpp"
#include "compare/pair_maker.hpp"
#include "diff/gate_options.hpp"
#include "report/report_file.hpp"

namespace tracelet::cli {
namespace {

class compare_command final : public subcommand {
 public:
  help describe() const override {
    return {"compare", "Run an old and a new program until it is clear what got slower",
            "  tracelet compare './old --model m.bin' './new --model m.bin' --fail-above 3\n"
            "  tracelet compare 'python old.py' 'python new.py' --operators --report changes.html"};
  }

  void declare(option_list& options) override {
    options.value({"OLD", "", "A line for the shell that runs the old program", true},
                  text_into(sides_[0].line));
    options.value({"NEW", "", "The same for the new one", true}, text_into(sides_[1].line));
    options.value({"--max-time", "TIME", "Judge by then, whatever is still open (default 1m)"},
                  time_into(max_time_ns_));
    options.value(
        {"--turns", "WHEN", "Give the two programs short turns: auto (default), always or never"},
        choice_into(turns_, {"auto", "always", "never"}));
    recording_.declare(options);
    options.value({"--save", "FOLDER", "Keep the traces, in its new folders base and new"},
                  path_into(folder_));
    options.value({"--report", "FILE", "Also write the report, as an .html file"},
                  path_into(report_path_));
    gate_.declare(options);
  }

  exit_status run() override {
    try {
      return compare();
    } catch (interrupted const& by) {
      return end_by_signal(by.signal);
    }
  }

 private:
  struct side {
    char const* name;
    std::string line = {};
    diff_side figures = {};
    std::vector<run_files> runs = {};
  };

  exit_status compare() {
    if (max_time_ns_ == 0) throw std::invalid_argument("--max-time must be more than 0");
    if (report_path_ == "-")
      throw std::invalid_argument("standard output is the table's; give --report a file");
    side_reader reader = gate_.make_reader();
    held_signals const signals;
    std::optional<report_file> report;
    if (!report_path_.empty()) report.emplace(report_path_);
    pair_maker maker(recording_, signals);
    keeps_traces_ = report || !folder_.empty();
    if (folder_.empty()) folder_ = maker.scratch();
    make_folders();

    gate_.comparing.rules.is_paired = true;
    look_plan plan(gate_.comparing.rules);
    comparison const found = run_pairs(maker, reader, plan);
    gate_.comparing.rules = plan.rules();
    if (report) report->write(sides_[0].runs, sides_[1].runs, gate_.selection, gate_.comparing);
    if (int const signal = signals.take({}); signal != 0) throw interrupted{signal};
    return gate_.conclude(found);
  }

  /// Earlier runs must not mix with these.
  void make_folders() const {
    for (side const& each : sides_) {
      std::filesystem::path const folder = std::filesystem::path(folder_) / each.name;
      if (!std::filesystem::create_directories(folder) && !std::filesystem::is_empty(folder))
        throw std::invalid_argument(folder.string() + " holds files already; remove it first");
    }
  }

  comparison run_pairs(pair_maker& maker, side_reader& reader, look_plan& plan) {
    start_ = told_ = now();
    moment const end = start_ + nanoseconds(std::min(max_time_ns_, INT64_MAX / 16));
    nanoseconds longest{};
    for (std::size_t made = 0; made == 0 || now() + longest < end; ++made) {
      moment const began = now();
      make_pair(maker, made, end, 10 * longest);
      // The first pair fills the system's caches, and counts only if time is short.
      if (made != 0 || 8 * (now() - began) > end - start_) add_pair(reader);
      longest = made == 1 ? now() - began : std::max(longest, now() - began);
      if (auto found = plan.look(sides_[0].figures, sides_[1].figures)) return std::move(*found);
      tell_progress(plan);
    }
    return plan.last_look(sides_[0].figures, sides_[1].figures);
  }

  /// It may take until the `end`, or as long as `patience` if that is more.
  void make_pair(pair_maker& maker, std::size_t made, moment end, nanoseconds patience) {
    auto const deadline = [=] { return std::max(end, now() + patience); };
    // Whichever runs second may find the caches warm, so that alternates.
    side const &first = sides_[made % 2], &second = sides_[1 - made % 2];
    pair_maker::jobs const both = {
        {{first.line, next_trace(first)}, {second.line, next_trace(second)}}};
    if (made != 0 && (turns_ == "always" || (turns_ == "auto" && maker.is_noisy()))) {
      std::string hindrance = maker.conflict();
      if (hindrance.empty()) hindrance = maker.run_in_turns(both, deadline());
      if (hindrance.empty()) return;
      print_note(fmt::format("the programs run one after the other, since {}", hindrance));
      turns_ = "never";
    }
    maker.run_apart(both, deadline());
  }

  std::string next_trace(side const& of) const {
    return fmt::format("{}/{}/run{}.tracelet", folder_, of.name, of.runs.size() + 1);
  }

  void add_pair(side_reader& reader) {
    for (side& each : sides_) {
      std::string const trace = next_trace(each);
      reader.add({each.runs.emplace_back(trace)}, each.figures);
      if (!keeps_traces_) std::filesystem::remove(trace);
    }
    if (sides_[0].runs.size() == 1) {
      reader.require_something_to_judge(
          compare_sides(sides_[0].figures, sides_[1].figures, gate_.comparing.rules),
          fmt::format("`{}`", sides_[0].line), fmt::format("`{}`", sides_[1].line));
    }
  }

  void tell_progress(look_plan const& plan) {
    std::size_t const pairs = sides_[0].runs.size();
    if (pairs == 0 || (pairs > 1 && now() - told_ < std::chrono::seconds(5))) return;
    told_ = now();
    print_note(fmt::format(
        "{} pair{} of runs in {}, of at most {}{}", pairs, pairs == 1 ? "" : "s",
        readable_text(told_ - start_), readable_text(nanoseconds(max_time_ns_)),
        plan.unsettled() ? fmt::format("; names not yet settled: {}", *plan.unsettled()) : ""));
  }

  side sides_[2] = {{"base"}, {"new"}};
  std::int64_t max_time_ns_ = 60'000'000'000;
  std::string folder_, report_path_;
  recording_options recording_;
  gate_options gate_;
  std::string turns_ = "auto";
  bool keeps_traces_ = false;
  moment start_, told_;
};

}  // namespace

std::unique_ptr<subcommand> make_compare() { return std::make_unique<compare_command>(); }

}  // namespace tracelet::cli
