#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tracelet/analysis/spans/span_rules.hpp>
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

  /// `place_of` a span, unless PyTorch has labelled its process as a device.
  span_place place(span_place own, std::string_view category, std::uint32_t pid) const {
    auto const found = processes_.find(pid);
    if (own != span_place::thread || found == processes_.end() || !may_be_on_device(category))
      return own;
    return found->second.starts_with("GPU ") || contains(found->second, "(GPU ")
               ? span_place::device
               : own;
  }

  /// Without its ids. Empty if it has no name.
  std::string_view bare_thread(std::uint32_t pid, std::uint32_t tid) const {
    auto const found = threads_.find(thread_key(pid, tid));
    return found != threads_.end() ? std::string_view(found->second) : "";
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
