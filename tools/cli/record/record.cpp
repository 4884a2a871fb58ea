#include <fmt/core.h>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <chrono>
#include <filesystem>
#include <memory>
#include <thread>
#include <tracelet/platform/process.hpp>

#include "analysis/base/suffix.hpp"
#include "analysis/import/runs/file_names.hpp"
#include "common/console.hpp"
#include "common/options.hpp"
#include "output/output_options.hpp"
#include "record/collect.hpp"
#include "record/hooks.hpp"
#include "record/sampler.hpp"

namespace tracelet::cli {

namespace {

namespace fs = std::filesystem;

/// Where the program and its children write. It stays if it holds anything that was not collected.
std::string make_folder(std::string const& out) {
  std::string pattern = fmt::format("{}{}XXXXXX", fs::absolute(out).string(), recording_mark);
  // A brace would be a field of the programs' file names.
  if (pattern.find_first_of("{}") != std::string::npos || platform::is_stream(out.c_str()))
    pattern = fs::temp_directory_path() / "tracelet-XXXXXX";
  fs::create_directories(fs::path(pattern).parent_path());
  if (::mkdtemp(pattern.data()) == nullptr)
    throw trace_error(fmt::format("{}: {}", out, platform::error_text(errno)));
  return pattern;
}

/// Those that the program left behind have become this command's. A daemon must not hold it up for
/// long.
bool children_have_ended() {
  using namespace std::chrono_literals;
  for (auto const until = std::chrono::steady_clock::now() + 3s;;) {
    pid_t const ended = ::waitpid(-1, nullptr, WNOHANG);
    if (ended < 0) return true;
    if (std::chrono::steady_clock::now() > until) return false;
    if (ended == 0) std::this_thread::sleep_for(10ms);
  }
}

exit_status end_as(int status) {
  return WIFEXITED(status) ? static_cast<exit_status>(WEXITSTATUS(status))
                           : end_by_signal(WTERMSIG(status));
}

class record_command final : public subcommand {
 public:
  help describe() const override {
    return {"record",
            "Run a program with its tracing on, and collect its and its children's traces",
            "  tracelet record -o run.json -- ./program --its-option\n"
            "  tracelet record --operators -o run.json -- python serve.py\n"
            "  tracelet record --sample -o run.pftrace -- ./program"};
  }

  void declare(option_list& options) override {
    output_.declare(options);
    recording_.declare(options);
    options.flag("--sample", "Also take stack samples and context switches, with Linux's perf",
                 samples_);
    options.value({"--frequency", "HZ", "Samples a second of each thread's CPU time (default 997)"},
                  count_into(frequency_));
    options.rest({"PROGRAM", "", "After --: the program and its arguments"}, words_);
  }

  exit_status run() override {
    if (words_.empty()) throw std::invalid_argument("give the program to run, after --");
    if (output_.path() == "-")
      throw std::invalid_argument("standard output is the program's; give -o a file");
    if (frequency_ == 0 || frequency_ > 100'000)
      throw std::invalid_argument("--frequency must be from 1 to 100000");
    output_.target();  // a bad name is better refused before the run
    folder_ = make_folder(output_.path());
    int status = 0;
    try {
      status = run_program();
    } catch (std::exception const&) {
      fs::remove_all(folder_);
      throw;
    }
    bool const is_collected = has_run_ && collect();
    std::error_code ignored;
    if (!has_run_) fs::remove_all(folder_, ignored);
    return status == 0 && !is_collected ? failed : end_as(status);
  }

 private:
  int run_program() {
    recording_.set_environment();
    recording_.set_folder(folder_);
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    held_signals const signals;
    child_process program({.words = words_, .signals = &signals});
    if (samples_) sampler_.emplace(program.pid(), frequency_, folder_, signals);
    int const error = program.start();
    has_run_ = error == 0;
    if (!has_run_) print_note(fmt::format("{}: {}", words_[0], platform::error_text(error)));
    int const status =
        has_run_ ? signals.wait_for(program.pid()) : W_EXITCODE(error == ENOENT ? 127 : 126, 0);
    if (sampler_) sampler_->stop();
    is_left_running_ = !children_have_ended();
    return status;
  }

  /// False, with a note, if OUT was not written.
  bool collect() {
    std::vector<std::string> files;
    for (fs::directory_entry const& entry : fs::directory_iterator(folder_))
      files.push_back(entry.path());
    bool is_written = false;
    try {
      if (recording_.has_operators()) tell_runtimes(folder_, words_[0]);
      if (recording_options::has_traces(folder_)) {
        write();
      } else if (sampler_) {
        print_note("the program wrote no trace, so there are only samples");
        output_.target().write([this](event_sink& out) { sampler_->write_trace(out); }, {},
                               console());
      } else {
        throw trace_error(
            fmt::format("the program {}{}", recording_.lack_text(),
                        recording_.has_operators() ? "" : ", or --sample for any other program"));
      }
      is_written = true;
      print_note("wrote " + output_.path());
    } catch (std::exception const& error) {
      print_note(error.what());
    }
    clean_up(files, is_written);
    return is_written;
  }

  void write() {
    trace_target target = output_.target();
    if (sampler_) {
      target.add_events = [this](event_sink& out, trace_info const& info) {
        sampler_->write_events(out, info.base_time_ns);
      };
    }
    recording_.collect(folder_, target, console());
  }

  void clean_up(std::vector<std::string> const& files, bool is_written) const {
    std::error_code ignored;
    for (fs::path const path : files) {
      std::string const name = path.filename();
      if (name.starts_with(".perf.") || (is_left_by_hooks(name) && !is_left_running_) ||
          (is_written && !is_left_running_ && is_named_as_trace(without_suffix(name, ".tensors"))))
        fs::remove(path, ignored);
    }
    if (is_left_running_)
      return print_note("some children are still running; their traces will join the others in " +
                        folder_);
    if (!fs::remove(folder_, ignored)) print_note("what was not collected is in " + folder_);
  }

  std::vector<std::string> words_;
  output_options output_;
  std::uint64_t frequency_ = 997;  // a prime, which keeps in step with no timer
  recording_options recording_;
  bool samples_ = false, has_run_ = false, is_left_running_ = false;
  std::string folder_;
  std::optional<sampler> sampler_;
};

}  // namespace

std::unique_ptr<subcommand> make_record() { return std::make_unique<record_command>(); }

}  // namespace tracelet::cli
