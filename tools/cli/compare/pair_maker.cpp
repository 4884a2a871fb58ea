#include "compare/pair_maker.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <tracelet/platform/process.hpp>

#include "common/console.hpp"
#include "record/hooks.hpp"

namespace tracelet::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Shorter turns would disturb the caches more, and longer ones would share less of the noise.
constexpr auto turn = 10ms;
/// A program that is idle for so long may be waiting for the other.
constexpr auto longest_wait = 500ms;

/// A sleep or a read would go on during a pause and seem short, so a turn lasts until it is over.
/// False if that took too long.
bool take_turn(program& one, std::chrono::nanoseconds length, bool& has_ended) {
  one.resume();
  has_ended = one.has_ended_by(now() + length);
  for (moment const until = now() + longest_wait; !has_ended && !is_busy(one.group());) {
    if (now() > until) return false;
    has_ended = one.has_ended_by(now() + 500us);
  }
  if (!has_ended) one.stop();
  return true;
}

}  // namespace

pair_maker::pair_maker(recording_options const& recording, held_signals const& signals)
    : recording_(&recording),
      signals_(&signals),
      scratch_(fs::canonical(fs::temp_directory_path()) / "tracelet-XXXXXX") {
  recording.set_environment();
  if (::mkdtemp(scratch_.data()) == nullptr)
    throw trace_error(fmt::format("{}: {}", scratch_, platform::error_text(errno)));
}

pair_maker::~pair_maker() {
  std::error_code ignored;
  fs::remove_all(scratch_, ignored);
}

std::string pair_maker::parts(std::size_t at) const {
  return fmt::format("{}/parts{}", scratch_, at);
}
std::string pair_maker::log(std::size_t at) const { return fmt::format("{}/log{}", scratch_, at); }

program pair_maker::make_program(jobs const& both, std::size_t at) const {
  fs::remove_all(parts(at));
  fs::create_directory(parts(at));
  recording_->set_folder(parts(at));
  return {both[at].line, log(at), *signals_};
}

void pair_maker::run_apart(jobs const& both, moment deadline) {
  for (std::size_t at = 0; at < both.size(); ++at) {
    std::string const& line = both[at].line;
    std::string failure;
    {
      descendants_guard const guard;
      program one = make_program(both, at);
      moment const began = now();
      one.resume();
      while (!one.has_ended_by(is_first_ ? now() + 10ms : deadline) && now() < deadline)
        used_[at].look(scratch_);
      failure = one.failure();
      lengths_[line].push_back(now() - began);
    }
    bool const has_traces = recording_options::has_traces(parts(at));
    if (failure.empty() && recording_->has_operators() && ((is_first_ && at == 0) || !has_traces))
      tell_runtimes(parts(at), line.substr(0, line.find(' ')));
    if (failure.empty() && !has_traces) failure = recording_->lack_text();
    if (!failure.empty()) {
      show_log(at);
      throw trace_error(fmt::format("`{}` {}", line, failure));
    }
    note_list unsaid;  // the trace tells its reader what it lacks
    recording_->collect(parts(at), {both[at].trace, "tracelet"}, unsaid);
  }
  is_first_ = false;
}

std::string pair_maker::run_in_turns(jobs const& both, moment deadline) {
  std::optional<descendants_guard> guard(std::in_place);
  program programs[] = {make_program(both, 0), make_program(both, 1)};
  bool has_ended[] = {false, false};
  // Where both read one file, the second finds it in the cache, and so would keep up with the first
  // however slow it is. With this the first stays ahead, and each is first as often as the other.
  std::chrono::nanoseconds head_start = std::ranges::min(lengths_.at(both[0].line)) / 10;
  std::string hindrance;
  for (std::size_t at = 0; hindrance.empty() && !(has_ended[0] && has_ended[1]); at = 1 - at) {
    if (has_ended[at]) continue;
    if (!take_turn(programs[at], turn + std::exchange(head_start, {}), has_ended[at]) ||
        now() > deadline) {
      hindrance = fmt::format("`{}` waited long while the other was stopped", both[at].line);
    } else if (has_ended[at] &&
               !(programs[at].failure().empty() && recording_options::has_traces(parts(at)))) {
      hindrance = fmt::format("`{}` failed while the other was alive", both[at].line);
    }
  }
  if (!hindrance.empty()) {
    // One that was killed might leave a lock file behind, or a broken database.
    for (program& one : programs) one.resume();
    for (program& one : programs) one.has_ended_by(deadline);
    return hindrance;
  }
  guard.reset();
  for (std::size_t at = 0; at < both.size(); ++at) {
    bool has_run_on = false;
    trace_target target{both[at].trace, "tracelet"};
    target.filter = [&](event_sink& next) {
      return std::make_unique<pause_remover>(next, programs[at].pauses(), has_run_on);
    };
    note_list unsaid;
    recording_->collect(parts(at), target, unsaid);
    if (has_run_on)
      return fmt::format("`{}` went on recording while it was stopped", both[at].line);
  }
  return "";
}

bool pair_maker::is_noisy() const {
  std::ptrdiff_t runs = 0, late = 0;
  for (auto const& [line, lengths] : lengths_) {
    auto const shortest = std::ranges::min(lengths);
    runs += std::ssize(lengths) - 1;  // the first was cold
    late += std::count_if(lengths.begin() + 1, lengths.end(),
                          [=](auto length) { return length > shortest + shortest / 10; });
  }
  return late >= 2 && 4 * late >= runs;
}

void pair_maker::show_log(std::size_t at) const {
  constexpr std::uintmax_t most_bytes = 16'384;
  std::ifstream in(log(at));
  if (std::uintmax_t const size = fs::file_size(log(at)); size > most_bytes) {
    in.seekg(static_cast<std::streamoff>(size - most_bytes));
    print_note("| ...");
  }
  for (std::string line; std::getline(in, line);) print_note("| " + line);
}

}  // namespace tracelet::cli
