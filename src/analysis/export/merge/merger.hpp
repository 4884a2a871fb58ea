#pragma once

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>
#include "analysis/base/keyed_list.hpp"
#include "analysis/import/trace_losses.hpp"

#include "analysis/base/ranks.hpp"
#include "analysis/export/merge/merge.hpp"
#include "analysis/export/merge/merge_alignment.hpp"
#include "analysis/export/merge/shared_processes.hpp"
#include "analysis/import/own_ids.hpp"

namespace tracelet::analysis {

/// Makes one trace of several that were surveyed: `begin`, then each trace in turn, then `end`.
class merger final : public event_sink {
 public:
  merger(merge_surveys const& traces, alignment const& times, shared_processes const& shared,
         event_sink& out, merge_rules const& rules)
      : traces_(&traces),
        times_(&times),
        shared_(&shared),
        out_(&out),
        keeps_pids_(rules.keeps_pids),
        names_programs_(rules.names_programs),
        ids_(traces.size()) {
    details_.push_back({field_kind::array, "merged"});
    for (std::size_t at = 0; at < traces.size(); ++at) {
      add_info(traces[at], times.offsets_ns[at]);
      for (auto const& process : traces[at].processes) original_pids_.insert(process.first);
    }
    details_.push_back({field_kind::close});
    for (std::string_view const key : lack_keys) add_lack(key);
    add_lack(continued_detail.key);
    if (complete_from_ns_) details_.push_back(integer_field(complete_from_key, *complete_from_ns_));
    info_.base_time_ns = times.base_time_ns;
    info_.details = details_;
  }

  void begin() { out_->start(info_); }
  void end() { out_->finish(info_); }

  void start(trace_info const& /*info*/) override {
    merge_survey const& trace = (*traces_)[current_];
    auto const rank = rank_of_trace(trace.info, trace.path);
    std::string const label = rank ? rank_label(*rank) : file_label(trace);
    label_ = label;
    for (auto const& [pid, process] : trace.processes) {
      // The first trace names a shared process, unless only a later one knows its rank.
      bool const is_known = shared_->first_trace(current_, pid) != current_;
      bool const adds_rank = rank && ids_of(pid).ranked_pids.insert(pid).second;
      if (is_known && !adds_rank) continue;
      std::string const& name = process.name;
      std::string full = name.empty() ? label : fmt::format("{}: {}", label, name);
      if (!rank && rank_of_process(name)) full = name;  // it was merged before
      if (!rank && names_programs_ && !name.empty()) full = name;
      if (keeps_pids_) {
        std::string& all = process_names_[pid];
        all = all.empty() || is_known ? full : fmt::format("{}, {}", all, label);
        full = all;
      }
      out_->write({.kind = event_kind::process_name, .pid = pid_for(pid), .name = full});
    }
  }

  void write(event const& original) override {
    if (original.kind == event_kind::process_name) return;
    if (original.kind == event_kind::thread_name && is_named_already(original)) return;
    event e = original;
    if (e.kind != event_kind::tensor_data) e.pid = pid_for(e.pid);
    std::string name;
    if (keeps_pids_ && e.kind != event_kind::tensor_data) e.tid = tid_for(e.pid, e.tid);
    if (e.kind == event_kind::thread_name && e.tid != original.tid)
      e.name = name = fmt::format("{}: {}", label_, e.name);
    if (has_time(e)) e.time_ns += times_->offsets_ns[current_];
    // A hash, not an offset: ids may use all 64 bits, and a merged trace may be merged again.
    give_own_ids(e, args_, [this](std::uint64_t id) { return fingerprint(current_, decimal(id)); });
    out_->write(e);
  }

  void finish(trace_info const& /*info*/) override { ++current_; }

 private:
  static std::string file_label(merge_survey const& trace) {
    return input_name(trace.path.substr(trace.path.find_last_of("/\\") + 1));
  }

  /// The new ids of the processes that one trace is the first to have.
  struct new_ids {
    std::unordered_map<std::uint32_t, std::uint32_t> pids;
    std::unordered_map<std::uint64_t, std::uint32_t> tids;  // for `keeps_pids_`
    std::unordered_set<std::uint32_t> ranked_pids;
    std::unordered_map<std::uint64_t, std::size_t> namers;  // the trace that names a shared thread
  };

  new_ids& ids_of(std::uint32_t pid) { return ids_[shared_->first_trace(current_, pid)]; }

  bool is_named_already(event const& e) {
    return shared_->is_shared(current_, e.pid) &&
           ids_of(e.pid).namers.try_emplace(thread_key(e), current_).first->second != current_;
  }

  /// The first trace with a pid keeps it. Others get one that no trace has.
  std::uint32_t pid_for(std::uint32_t pid) {
    if (keeps_pids_) return pid;
    auto const [entry, is_new] = ids_of(pid).pids.try_emplace(pid, pid);
    if (is_new && !taken_pids_.insert(pid).second) {
      while (original_pids_.contains(spare_pid_) || !taken_pids_.insert(spare_pid_).second) {
        ++spare_pid_;
      }
      entry->second = spare_pid_;
    }
    return entry->second;
  }

  /// Where different processes become one, their threads must not, or their spans would seem to
  /// nest.
  std::uint32_t tid_for(std::uint32_t pid, std::uint32_t tid) {
    auto const [entry, is_new] = ids_of(pid).tids.try_emplace(thread_key(pid, tid), tid);
    if (!is_new) return entry->second;
    while (!taken_threads_.insert(thread_key(pid, entry->second)).second)
      entry->second = spare_tid_++;
    if (entry->second != tid) {
      out_->write({.kind = event_kind::thread_name,
                   .pid = pid,
                   .tid = entry->second,
                   .name = fmt::format("{}: {}", label_, tid)});
    }
    return entry->second;
  }

  /// The merged trace is incomplete in each way that one of its parts is.
  void add_lack(std::string_view key) {
    for (merge_survey const& trace : *traces_) {
      if (field const* const mark = find_field(trace.info.details, key)) {
        return details_.push_back(*mark);
      }
    }
  }

  /// Losses add up. Each trace's details become an element of "merged".
  void add_info(merge_survey const& trace, std::int64_t offset_ns) {
    trace_info const& from = trace.info;
    auto const add = [](std::uint64_t& sum, std::uint64_t more) { sum += std::min(more, ~sum); };
    add(info_.dropped_events, from.dropped_events);
    add(info_.overwritten_events, from.overwritten_events);
    info_.truncated = info_.truncated || from.truncated;
    if (auto const own_ns = complete_from_ns(from)) {
      std::int64_t const shifted_ns = std::min(*own_ns, trace.last_ns.value_or(0)) + offset_ns;
      complete_from_ns_ = std::max(complete_from_ns_.value_or(shifted_ns), shifted_ns);
    }
    info_.clock_cost_ns = std::max(info_.clock_cost_ns, from.clock_cost_ns);
    info_.clock_resolution_ns = std::max(info_.clock_resolution_ns, from.clock_resolution_ns);
    details_.insert(details_.end(), {{field_kind::object},
                                     text_field("file", trace.path),
                                     integer_field("offset_ns", offset_ns)});
    details_.insert(details_.end(), from.details.begin(), from.details.end());
    details_.push_back({field_kind::close});
  }

  merge_surveys const* traces_;
  alignment const* times_;
  shared_processes const* shared_;
  event_sink* out_;
  bool keeps_pids_, names_programs_;
  trace_info info_;
  std::vector<field> details_, args_;
  std::optional<std::int64_t> complete_from_ns_;
  std::size_t current_ = 0;
  std::vector<new_ids> ids_;  // for each trace
  std::unordered_set<std::uint32_t> original_pids_, taken_pids_;
  std::uint32_t spare_pid_ = 1'000'000'000;  // above real ids, and below those that readers invent
  // For `keeps_pids_`.
  std::string label_;  // of the current trace
  std::unordered_set<std::uint64_t> taken_threads_;
  std::unordered_map<std::uint32_t, std::string> process_names_;
  std::uint32_t spare_tid_ = 1'000'000'000;
};

}  // namespace tracelet::analysis
