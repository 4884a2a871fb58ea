#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <tracelet/platform/process.hpp>
#include <tracelet/platform/time.hpp>
#include "analysis/base/numbers.hpp"
#include "analysis/base/value_text.hpp"
#include "analysis/import/trace_losses.hpp"

namespace tracelet::analysis {

/// Only Linux tells. A process that has ended but is not yet waited for has the state Z.
inline bool is_running(std::int64_t pid) {
  std::string line;
  std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/stat"), line);
  return !line.empty() && line.substr(line.rfind(')') + 1, 2) != " Z";
}

/// Takes the end of a trace, and tells how far its run has come and whether it goes on.
class run_state final : public event_sink {
 public:
  void write(event const& e) override {
    if (!is_track(e.tid)) latest_ns_ = std::max(latest_ns_, e.time_ns + e.duration_ns);
  }

  void finish(trace_info const& info) override {
    char own_host[256];
    program = fmt::format("{} ({})", member_text(info.details, "program"),
                          member_text(info.details, "pid"));
    dropped = info.dropped_events;
    is_continued = has_detail(info, continued_detail.key);
    is_unfinished_ = info.truncated || is_continued || has_detail(info, unfinished_run.key);
    is_local_ = member_text(info.details, "host") == platform::host_name(own_host);
    pid_ = integer_detail(info, "pid").value_or(0);
    is_alive_ = is_unfinished_ && is_local_ && is_running(pid_);
    idle_ns_ = static_cast<std::int64_t>(platform::wall_ns()) -
               std::max<std::int64_t>(info.base_time_ns, 0) - latest_ns_;
  }

  bool is_alive() const noexcept { return is_alive_; }

  std::int64_t pid() const noexcept { return pid_; }

  /// A trace does not tell of a thread's end, but the system does. Empty if it cannot be asked.
  std::set<std::uint64_t> live_threads() const {
    std::set<std::uint64_t> keys;
    if (!is_alive_) return keys;
    std::error_code gone;
    for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", pid_), gone), end;
         task != end; task.increment(gone)) {
      if (auto const tid = parse_number<std::uint32_t>(task->path().filename().string()))
        keys.insert(thread_key(event{.pid = static_cast<std::uint32_t>(pid_), .tid = *tid}));
    }
    return keys;
  }

  /// Once one process of this host has been seen, another that cannot be seen has ended.
  void trust_process_list() noexcept { may_be_hidden_ = !is_local_; }

  /// A process in a container or on another host cannot be seen, but its events can.
  bool goes_on() const noexcept {
    return is_alive_ || (is_unfinished_ && may_be_hidden_ && std::abs(idle_ns_) < 2 * second);
  }

  std::int64_t latest_ns() const noexcept { return latest_ns_; }

  /// In the trace's time. A stream is always a little behind, which is not idling.
  std::int64_t now_ns() const noexcept {
    return latest_ns_ + (is_alive_ && idle_ns_ > second / 2 ? idle_ns_ : 0);
  }

  char const* verdict() const noexcept {
    if (goes_on()) return "running";
    return is_unfinished_ ? "stopped without finishing" : "finished";
  }

  std::string program;
  std::uint64_t dropped = 0;
  bool is_continued = false;

 private:
  static constexpr std::int64_t second = 1'000'000'000;

  std::int64_t pid_ = 0, latest_ns_ = 0, idle_ns_ = 0;
  bool is_unfinished_ = false, is_alive_ = false, is_local_ = false, may_be_hidden_ = true;
};

}  // namespace tracelet::analysis
