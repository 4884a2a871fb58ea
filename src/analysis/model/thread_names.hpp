#pragma once

#include <fmt/core.h>

#include <unordered_map>

#include "analysis/base/keyed_list.hpp"

namespace tracelet::analysis {

/// The names that a trace gives to its threads and processes.
class thread_names {
 public:
  using name_map = std::unordered_map<std::uint64_t, std::string>;

  /// Ignores events that name nothing.
  void read(event const& e) {
    if (e.kind == event_kind::process_name) processes_[e.pid] = trim(e.name);
    if (e.kind == event_kind::thread_name) threads_[thread_key(e)] = trim(e.name);
  }

  void forget(std::uint64_t thread) { threads_.erase(thread); }

  /// These two are empty if it has none.
  std::string_view process_name(std::uint32_t pid) const { return find(processes_, pid); }
  std::string_view thread_name(std::uint64_t thread) const { return find(threads_, thread); }

  /// "python (41)", or just "41". The number keeps those of one name apart.
  std::string process(std::uint32_t pid) const { return with_id(process_name(pid), decimal(pid)); }

  /// "worker (41/43)", or just "41/43".
  std::string thread(std::uint64_t key) const {
    return with_id(thread_name(key), fmt::format("{}/{}", pid_of(key), tid_of(key)));
  }

  /// By pid.
  name_map const& processes() const noexcept { return processes_; }

 private:
  static std::string_view find(name_map const& names, std::uint64_t key) {
    auto const found = names.find(key);
    return found != names.end() ? std::string_view(found->second) : "";
  }

  static std::string with_id(std::string_view name, std::string_view id) {
    return name.empty() ? std::string(id) : fmt::format("{} ({})", name, id);
  }

  name_map processes_, threads_;
};

}  // namespace tracelet::analysis
