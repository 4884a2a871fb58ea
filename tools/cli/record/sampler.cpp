#include "record/sampler.hpp"

#include <fmt/core.h>

#include <sys/wait.h>
#include <unistd.h>
#include <fstream>
#include <tracelet/platform/process.hpp>
#include "analysis/base/notes.hpp"

#include "analysis/import/perf_script.hpp"
#include "common/console.hpp"

namespace tracelet::cli {

namespace {

std::string advice_on_refusal() {
  int level = 2;
  std::ifstream("/proc/sys/kernel/perf_event_paranoid") >> level;
  if (::geteuid() != 0 && level > 2) {
    return fmt::format(
        "kernel.perf_event_paranoid is {}; `sudo sysctl kernel.perf_event_paranoid=2` would allow "
        "it, as would running as root",
        level);
  }
  return "it needs perf 5.9 or later, and in a container the capability PERFMON";
}

}  // namespace

sampler::sampler(pid_t program, std::uint64_t frequency, std::string const& folder,
                 held_signals const& signals)
    : data_(folder + "/.perf.data"),
      log_(folder + "/.perf.log"),
      period_ns_(static_cast<std::int64_t>(1'000'000'000 / frequency)),
      wall_offset_ns_(static_cast<std::int64_t>(platform::wall_ns() - platform::steady_ns())),
      start_ns_(static_cast<std::int64_t>(platform::wall_ns())) {
  // What is allowed depends on capabilities, limits and the user's other perfs, so perf is asked.
  // Its usual buffer holds 15 of these samples, and overflows whenever it must wait for a core.
  // A switch happens in the kernel, so its stack is sampled only for those who may see that. There
  // can be far more switches than samples, and so each keeps less of the stack. A low frequency
  // thins them too, since it is the way out when perf cannot keep up.
  std::string const switches =
      fmt::format("--event={}/period={},call-graph=dwarf,stack-size=4096/",
                  perf_script::switch_event, std::max<std::int64_t>(period_ns_ / 1'000'000, 1));
  for (char const* const buffer_size : {"4M", "1M", "256K"}) {
    if (start(program, {"--mmap-pages", buffer_size, switches}, signals)) return;
    if (start(program, {"--mmap-pages", buffer_size, "--all-user", "--user-callchains"}, signals)) {
      print_note(
          "time in the kernel is not sampled, nor where threads block, since perf is not allowed "
          "to see the kernel");
      return;
    }
  }
  throw trace_error(
      fmt::format("perf cannot sample, so the program was not started: {}. perf said: {}",
                  advice_on_refusal(), first_lines()));
}

bool sampler::start(pid_t program, std::vector<std::string> const& options,
                    held_signals const& signals) {
  descriptor const log = descriptor::create(log_);
  int const commands = commands_.emplace().in.number(), answers = answers_.emplace().out.number();
  // DWARF, since few programs keep their frame pointers. perf's usual 8 KiB of each stack cut half
  // of Python's.
  std::vector<std::string> words = {"perf",
                                    "record",
                                    "--event=cpu-clock",
                                    fmt::format("--count={}", period_ns_),
                                    "--clockid=monotonic",
                                    "--call-graph=dwarf,32768",
                                    "--switch-events",
                                    "--no-buildid",
                                    "--no-buildid-cache",
                                    "--no-bpf-event",
                                    fmt::format("--control=fd:{},{}", commands, answers),
                                    "--output=" + data_,
                                    fmt::format("--pid={}", program)};
  words.insert(words.end(), options.begin(), options.end());
  perf_.emplace(child_process::setting{.words = words,
                                       .out = log.number(),
                                       .err = log.number(),
                                       .inherited = {commands, answers},
                                       .is_apart = true,
                                       .signals = &signals});
  answers_->out = descriptor();
  if (int const error = perf_->start()) {
    throw trace_error(
        fmt::format("--sample needs perf, which cannot be run: {}. Debian has it as linux-perf, "
                    "and Ubuntu in linux-tools-generic",
                    platform::error_text(error)));
  }
  // It answers a command only once it is recording.
  constexpr std::string_view command = "enable\n";
  char answer = 0;
  if (::write(commands_->out.number(), command.data(), command.size()) >= 0 &&
      ::read(answers_->in.number(), &answer, 1) == 1)
    return true;
  perf_->wait();
  return false;
}

void sampler::stop() {
  if (!perf_) return;
  ::kill(perf_->pid(), SIGTERM);
  perf_->wait();
  survey_ = mend_perf_data(data_);
}

void sampler::write_events(event_sink& out, std::int64_t base_time_ns) const {
  write(out, base_time_ns, false);
}

void sampler::write_trace(event_sink& out) const {
  trace_info info;
  info.base_time_ns = start_ns_;
  out.start(info);
  write(out, start_ns_, true);
  out.finish(info);
}

void sampler::write(event_sink& out, std::int64_t base_time_ns, bool adds_threads) const {
  descriptor const log = descriptor::create(log_);
  pipe_ends text;
  child_process script(
      {.words = {"perf", "script", "--input", data_, "--fields", perf_script::fields, "--ns",
                 "--no-inline", "--max-stack=2048", "--show-switch-events", "--show-lost-events"},
       .out = text.out.number(),
       .err = log.number()});
  text.out = descriptor();
  perf_script events(out, wall_offset_ns_ - base_time_ns, period_ns_);
  bool const has_started = script.start() == 0;
  std::string rest;
  char block[64 * 1024];
  for (ssize_t size = 0;
       has_started && (size = ::read(text.in.number(), block, sizeof block)) > 0;) {
    rest.append(block, static_cast<std::size_t>(size));
    std::size_t from = 0;
    for (std::size_t to = 0; (to = rest.find('\n', from)) != std::string::npos; from = to + 1)
      events.read_line(std::string_view(rest).substr(from, to - from));
    rest.erase(0, from);
  }
  events.finish(survey_.lost);
  if (adds_threads)
    events.write_threads([this](std::uint32_t pid) { return survey_.program_of(pid); });
  trace_notes notes;
  if (!has_started || script.wait() != 0)
    notes.push_back("perf could not read all of its samples: " + first_lines());
  if (events.samples() == 0) notes.emplace_back("perf took no samples");
  note_count(notes, "samples and context switches that perf lost; try a lower --frequency",
             survey_.lost);
  note_count(notes,
             fmt::format("samples whose stacks perf could not follow to the end, shown under {}",
                         cut_stack_name),
             events.cut_stacks());
  for (std::string const& note : notes) print_note(note);
}

std::string sampler::first_lines() const {
  std::ifstream log(log_);
  std::string all;
  for (std::string line; all.size() < 200 && std::getline(log, line);) {
    if (!trim(line).empty()) all += fmt::format("{}{}", all.empty() ? "" : " ", trim(line));
  }
  return all;
}

}  // namespace tracelet::cli
