#include "input/traced_run.hpp"

#include <memory>

#include "common/console.hpp"
#include "input/in_parallel.hpp"
#include "input/input.hpp"

namespace tracelet::cli {

namespace {

/// Takes the spans and the counters at once, since a pipe can be read only once.
class run_sink final : public event_sink {
 public:
  explicit run_sink(traced_run& run) noexcept : run_(&run) {}

  void write(event const& e) override {
    run_->counters.write(e);
    run_->spans.write(e);
  }

  void finish(trace_info const& info) override {
    run_->counters.finish(info);
    run_->spans.finish(info);
  }

 private:
  traced_run* run_;
};

}  // namespace

void for_each_run(std::vector<run_files> const& runs, run_reading const& how,
                  std::function<void(traced_run const&)> const& visit) {
  auto const read = [&](std::size_t at) {
    auto run = std::make_unique<traced_run>(runs[at], how.selection);
    if (how.for_comparison) run->spans.hide_ids();
    run_sink both(*run);
    event_sink& sink = how.with_counters ? static_cast<event_sink&>(both) : run->spans;
    run->reading = read_quietly(runs[at], sink, run->spans.needed_input());
    return run;
  };
  in_parallel(runs.size(), how.jobs, read, [&](std::unique_ptr<traced_run> const& run) {
    print_notes(run->files.name(), run->reading);
    print_notes(run->files.name(), run->spans.notes());
    visit(*run);
  });
}

}  // namespace tracelet::cli
