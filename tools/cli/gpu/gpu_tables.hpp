#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tracelet/analysis/keyed_list.hpp>
#include <tracelet/analysis/spans/duration_list.hpp>
#include <vector>

#include "gpu/idle_time.hpp"
#include "table/table.hpp"

namespace tracelet::cli {

struct device_time_row {
  BOOST_HANA_DEFINE_STRUCT(device_time_row, (std::string, name),
                           (std::optional<std::int64_t>, rank), (nanoseconds, span),
                           (nanoseconds, busy), (nanoseconds, idle), (percentage, idle_percent),
                           (nanoseconds, compute), (nanoseconds, memory),
                           (nanoseconds, communication), (nanoseconds, overlap));
};

struct stream_idle_row {
  BOOST_HANA_DEFINE_STRUCT(stream_idle_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, host_wait), (nanoseconds, kernel_wait),
                           (nanoseconds, other), (nanoseconds, longest),
                           (std::optional<nanoseconds>, at), (std::string, host));
};

/// What some traces' devices did. Their figures are kept, and the traces are not.
class gpu_tables {
 public:
  /// Of the selection it applies the names and the categories.
  explicit gpu_tables(summary_options selection) : selection_(std::move(selection)) {}

  /// `file` tells this trace's rows from others', unless it is empty.
  void add(device_trace const& trace, std::string const& file, std::optional<std::int64_t> rank);

  table time() const;
  table idle() const;
  table operators() const;
  table annotations() const;
  table kernels(bool shortens_names) const;
  table launches(bool shortens_names) const;
  table syncs() const;

  /// How busy the devices were, and the main reason.
  std::string finding() const;
  /// A sentence each.
  std::vector<std::string> gap_findings() const;
  std::vector<std::string> launch_findings() const;
  std::vector<std::string> sync_findings() const;

 private:
  /// The durations of a row, which has up to three texts.
  struct tally {
    std::string name, second, third;
    std::int64_t total_ns = 0;
    duration_list durations = {};
    std::uint64_t shorter = 0;

    span_totals figures() const {
      span_totals row;
      durations.describe(row);
      return row;
    }
  };
  using tallies = keyed_list<tally>;

  static tally& count(tallies& rows, std::int64_t duration_ns, std::string_view name,
                      std::string_view second = {}, std::string_view third = {});
  static std::vector<tally const*> ranking(tallies const& rows);
  table booked(std::string key, std::string caption, tallies const& rows) const;

  void add_work(device_trace const& trace, activity const& work);
  void add_syncs(device_trace const& trace);

  summary_options selection_;
  std::vector<device_time_row> devices_;
  std::vector<stream_idle_row> streams_;
  tallies operators_, annotations_, kernels_, launches_, all_launches_, syncs_;
  std::int64_t work_ns_ = 0, host_wait_ns_ = 0, kernel_wait_ns_ = 0, other_wait_ns_ = 0;
  std::uint64_t activities_ = 0, without_launch_ = 0;
  stream_idle_row longest_gap_{};  // of a whole device
};

}  // namespace tracelet::cli
