#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tracelet/base/text.hpp>
#include <tracelet/event/event.hpp>
#include <tracelet/event/thread_key.hpp>
#include <unordered_map>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The names that a trace gives to its threads and processes.
class thread_names {
 public:
  /// Ignores events that name nothing.
  void read(event const& e) {
    if (e.kind == event_kind::process_name) processes_[e.pid] = trim(e.name);
    if (e.kind == event_kind::thread_name) threads_[thread_key(e)] = trim(e.name);
  }

  /// "python (41)", or just "41". The number keeps those of one name apart.
  std::string process(std::uint32_t pid) const { return label(processes_, pid, decimal(pid)); }
  /// "worker (41/43)", or just "41/43".
  std::string thread(std::uint32_t pid, std::uint32_t tid) const {
    return label(threads_, thread_key(pid, tid), join({decimal(pid), "/", decimal(tid)}));
  }

  void hide_ids() noexcept { shows_ids_ = false; }

  using name_map = std::unordered_map<std::uint64_t, std::string>;
  /// By pid.
  name_map const& processes() const noexcept { return processes_; }

 private:
  std::string label(name_map const& names, std::uint64_t key, std::string_view id) const {
    auto const found = names.find(key);
    if (found == names.end() || found->second.empty()) {
      return std::string(shows_ids_ ? id : "(unnamed)");
    }
    return shows_ids_ ? join({found->second, " (", id, ")"}) : found->second;
  }

  name_map processes_, threads_;
  bool shows_ids_ = true;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
