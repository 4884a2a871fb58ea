#include "input/traced_run.hpp"

#include <memory>

#include "common/console.hpp"
#include "gpu/device_time.hpp"
#include "input/in_parallel.hpp"
#include "input/input.hpp"

namespace tracelet::cli {

namespace {

/// Takes all at once, since a pipe can be read only once.
class run_sink final : public event_sink {
 public:
  explicit run_sink(traced_run& run) noexcept : run_(&run) {}

  void write(event const& e) override {
    run_->counters.write(e);
    run_->samples.write(e);
    run_->spans.write(e);
  }

  void finish(trace_info const& info) override {
    run_->counters.finish(info);
    run_->samples.finish(info);
    run_->spans.finish(info);
  }

 private:
  traced_run* run_;
};

void read_device_time(traced_run& run, summary_options const& selection) {
  device_trace trace(selection);
  run.reading = read_quietly(run.files, trace, trace.needed_input());
  if (!trace.has_activities())
    throw trace_error(input_name(run.files.name()) + ": " + trace.notes().front());
  for (std::string& note : trace.notes()) run.reading.push_back(std::move(note));
  run.spans.take_as_device_time();
  write_device_time(trace, run.spans);
}

}  // namespace

void for_each_run(std::vector<run_files> const& runs, run_reading const& how,
                  std::function<void(traced_run const&)> const& visit) {
  auto const read = [&](std::size_t at) {
    auto run = std::make_unique<traced_run>(
        runs[at], how.device_time ? selection_of_device_time(how.selection) : how.selection);
    if (how.for_comparison) run->spans.hide_ids();
    if (how.device_time) {
      read_device_time(*run, how.selection);
      return run;
    }
    read_options needed = run->spans.needed_input();
    if (how.with_details && needed.needed_args)
      needed.needed_args->insert(needed.needed_args->end(),
                                 {std::string(stack_key), std::string(period_key)});
    run_sink both(*run);
    event_sink& sink = how.with_details ? static_cast<event_sink&>(both) : run->spans;
    run->reading = read_quietly(runs[at], sink, needed);
    return run;
  };
  in_parallel(runs.size(), how.jobs, read, [&](std::unique_ptr<traced_run> const& run) {
    print_notes(run->files.name(), run->reading);
    print_notes(run->files.name(), run->spans.notes());
    visit(*run);
  });
}

}  // namespace tracelet::cli
