#pragma once

#include <numeric>
#include <set>
#include "analysis/base/ranks.hpp"

#include "analysis/export/merge/merge_alignment.hpp"

namespace tracelet::analysis {

/// Finds the processes that tracelet and another tool recorded at once. A pid alone says little,
/// since containers, hosts and later runs repeat it.
class shared_processes {
 public:
  explicit shared_processes(merge_surveys const& traces) : first_traces_(traces.size()) {
    std::map<std::uint32_t, std::vector<view>> by_pid;
    for (std::size_t at = 0; at < traces.size(); ++at) add_views(traces[at], at, by_pid);
    for (auto const& [pid, views] : by_pid) {
      for (std::vector<view> const& group : groups_of(views)) join(pid, group);
    }
  }

  /// The first trace that has this process of `trace`, which is mostly that itself.
  std::size_t first_trace(std::size_t trace, std::uint32_t pid) const {
    auto const found = first_traces_[trace].find(pid);
    return found != first_traces_[trace].end() ? found->second : trace;
  }

  /// Whether several traces have this process of `trace`.
  bool is_shared(std::size_t trace, std::uint32_t pid) const {
    return first_traces_[trace].contains(pid);
  }

  trace_notes notes() const {
    trace_notes notes;
    note_count(notes, "processes that two tools recorded, whose threads become one", joined_);
    note_count(notes,
               "pids whose processes stay apart, since another tool's trace fits several of them",
               unclear_);
    return notes;
  }

 private:
  /// What one trace has of a process.
  struct view {
    std::size_t trace;
    std::optional<std::int64_t> rank;
    std::string_view host;  // may be empty
    bool is_ours;
    std::uint64_t first_ns, last_ns;  // by the wall clock
    merge_survey::process const* process;
  };

  /// A detail at any depth, since a merged trace holds those of its parts. In Perfetto's format
  /// they are flat, as in "merged.0.host".
  static std::set<std::string_view> texts_of(trace_info const& info, std::string_view key) {
    std::set<std::string_view> texts;
    for (std::size_t at = 0; at < info.details.size();) {
      field const& f = info.details[at];
      bool const is_users = f.key.find("metadata") != std::string_view::npos;
      if (!is_users && f.key.substr(f.key.rfind('.') + 1) == key) texts.insert(f.text);
      at = is_users ? skip_value(info.details, at) : at + 1;
    }
    return texts;
  }

  static void add_views(merge_survey const& trace, std::size_t at,
                        std::map<std::uint32_t, std::vector<view>>& by_pid) {
    if (!has_base_time(trace)) return;
    auto const hosts = texts_of(trace.info, "host");
    bool const is_ours = !hosts.empty() && !texts_of(trace.info, "clock").empty();
    auto const rank = rank_of_trace(trace.info, trace.path);
    auto const wall_ns = [&](std::int64_t time_ns) {
      return static_cast<std::uint64_t>(trace.info.base_time_ns) +
             static_cast<std::uint64_t>(time_ns);
    };
    for (auto const& [pid, process] : trace.processes) {
      if (process.threads.empty()) continue;
      by_pid[pid].push_back({at, rank ? rank : rank_of_process(process.name),
                             hosts.size() == 1 ? *hosts.begin() : "", is_ours,
                             wall_ns(process.first_ns), wall_ns(process.last_ns), &process});
    }
  }

  static bool overlap(view const& a, view const& b) noexcept {
    return a.first_ns <= b.last_ns && b.first_ns <= a.last_ns;
  }

  /// One tool may write a process in several files, but only one after the other.
  static bool differ(view const& a, view const& b) noexcept {
    return (a.rank && b.rank && a.rank != b.rank) ||
           (!a.host.empty() && !b.host.empty() && a.host != b.host) ||
           (a.is_ours == b.is_ours && overlap(a, b));
  }

  static bool match(view const& a, view const& b) {
    return overlap(a, b) && !differ(a, b) &&
           std::ranges::any_of(a.process->threads,
                               [&](std::uint32_t tid) { return b.process->threads.contains(tid); });
  }

  /// The views that matches link, each group in the order of the traces.
  static std::vector<std::vector<view>> groups_of(std::vector<view> const& views) {
    std::vector<std::size_t> numbers(views.size());
    std::iota(numbers.begin(), numbers.end(), std::size_t{0});
    for (std::size_t a = 0; a < views.size(); ++a) {
      if (views[a].is_ours) continue;
      for (std::size_t b = 0; b < views.size(); ++b) {
        std::size_t const from = numbers[b], to = numbers[a];
        if (from != to && views[b].is_ours && match(views[a], views[b]))
          std::ranges::replace(numbers, from, to);
      }
    }
    std::vector<std::vector<view>> groups(views.size());
    for (std::size_t at = 0; at < views.size(); ++at) groups[numbers[at]].push_back(views[at]);
    return groups;
  }

  void join(std::uint32_t pid, std::vector<view> const& group) {
    if (group.size() < 2) return;
    for (std::size_t a = 0; a < group.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        if (!differ(group[a], group[b])) continue;
        ++unclear_;
        return;
      }
    }
    for (view const& member : group) first_traces_[member.trace][pid] = group.front().trace;
    ++joined_;
  }

  std::vector<std::map<std::uint32_t, std::size_t>> first_traces_;  // for each trace, by pid
  std::uint64_t joined_ = 0, unclear_ = 0;
};

}  // namespace tracelet::analysis
