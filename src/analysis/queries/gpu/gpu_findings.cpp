#include <fmt/core.h>

#include <cmath>
#include <tracelet/stats/readable_text.hpp>

#include "analysis/queries/gpu/gpu_tables.hpp"

namespace tracelet::analysis {
namespace {

std::string percent_text(std::int64_t part, std::int64_t whole) {
  return std::to_string(std::lround(share_of(part, whole).value)) + "%";
}

std::string time_text(std::int64_t time_ns) { return duration_text(time_ns).chars; }

}  // namespace

std::string gpu_tables::finding() const {
  if (devices_.empty()) return "No device activity is selected.";
  std::int64_t span_ns = 0, idle_ns = 0, compute_ns = 0, memory_ns = 0, exposed_ns = 0;
  for (device_time_row const& row : devices_) {
    add_time(span_ns, row.span.count());
    add_time(idle_ns, row.idle.count());
    add_time(compute_ns, row.compute.count());
    add_time(memory_ns, row.memory.count());
    add_time(exposed_ns, (row.communication - row.overlap).count());
  }
  std::string text =
      fmt::format("{} idle {} of the time",
                  devices_.size() == 1 ? "The GPU was"
                                       : "The " + std::to_string(devices_.size()) + " GPUs were",
                  percent_text(idle_ns, span_ns));
  std::int64_t const most_ns = std::max({host_wait_ns_, kernel_wait_ns_, other_wait_ns_});
  if (most_ns != 0) {
    text += most_ns == host_wait_ns_     ? ", mostly waiting for the host"
            : most_ns == kernel_wait_ns_ ? ", mostly in short gaps between kernels"
            : 2 * without_launch_ > activities_
                ? "; without the launches, the trace does not say why"
                : ", mostly with work launched but not yet started";
  }
  text += fmt::format(". Computing took {}, copies {}", percent_text(compute_ns, span_ns),
                      percent_text(memory_ns, span_ns));
  if (exposed_ns != 0)
    text += fmt::format(", and communication with no computing beside it {}",
                        percent_text(exposed_ns, span_ns));
  return text + ".";
}

std::vector<std::string> gpu_tables::gap_findings() const {
  if (!longest_gap_.at) return {};
  return {fmt::format("The longest time with nothing running on {} was {}, from {}{}{}.",
                      longest_gap_.name, time_text(longest_gap_.longest.count()),
                      time_text(longest_gap_.at->count()),
                      longest_gap_.host.empty() ? "" : "; the host was in ", longest_gap_.host)};
}

std::vector<std::string> gpu_tables::launch_findings() const {
  std::vector<std::string> lines;
  for (tally const& all : all_launches_) {
    span_totals const delays = all.figures();
    lines.push_back(
        fmt::format("Work started {} after its launch (median), and at most {}. {} of {} ran for "
                    "less time than their launch took.",
                    time_text(delays.p50_ns), time_text(delays.max_ns), all.shorter, delays.calls));
  }
  if (without_launch_ != 0)
    lines.push_back(
        fmt::format("{} of {} have no launch in the trace.", without_launch_, activities_));
  return lines;
}

std::vector<std::string> gpu_tables::sync_findings() const {
  if (syncs_.size() == 0) return {};
  std::int64_t total_ns = 0;
  for (tally const& row : syncs_) add_time(total_ns, row.total_ns);
  tally const& worst = *ranking(syncs_).front();
  return {fmt::format("The host waited {} for the device, most of all in {}{}.",
                      time_text(total_ns), worst.name,
                      worst.second != no_span_name ? " in " + worst.second : "")};
}

}  // namespace tracelet::analysis
