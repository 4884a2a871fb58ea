#pragma once

#include <fmt/core.h>

#include <unordered_map>

#include "analysis/base/forwarding_sink.hpp"
#include "analysis/import/own_ids.hpp"

namespace tracelet::analysis {

/// Keeps a further machine's processes and ids apart from those of the host, and names them so.
class machine_ids final : public forwarding_sink {
 public:
  /// All machines share `spare_pid`.
  machine_ids(event_sink& next, std::uint32_t machine, std::uint32_t& spare_pid) noexcept
      : forwarding_sink(next), machine_(machine), spare_pid_(&spare_pid) {}

  void write(event const& original) override {
    auto const [pid, is_new] = pids_.try_emplace(original.pid, *spare_pid_);
    if (is_new) ++*spare_pid_;
    if (is_new || original.kind == event_kind::process_name) {
      std::string const name = fmt::format("machine {}: {}", machine_,
                                           original.kind == event_kind::process_name
                                               ? original.name
                                               : fmt::format("pid {}", original.pid));
      next().write({.kind = event_kind::process_name, .pid = pid->second, .name = name});
    }
    if (original.kind == event_kind::process_name) return;
    event e = original;
    e.pid = pid->second;
    give_own_ids(e, args_, [this](std::uint64_t id) { return fingerprint(machine_, decimal(id)); });
    next().write(e);
  }

 private:
  std::uint32_t machine_;
  std::uint32_t* spare_pid_;
  std::unordered_map<std::uint32_t, std::uint32_t> pids_;
  std::vector<field> args_;
};

}  // namespace tracelet::analysis
