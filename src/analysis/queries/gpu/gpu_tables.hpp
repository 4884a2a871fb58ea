#pragma once

#include <set>

#include "analysis/queries/duration_list.hpp"
#include "analysis/queries/gpu/device_work.hpp"
#include "analysis/queries/row_types.hpp"

namespace tracelet::analysis {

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

struct booked_row {
  BOOST_HANA_DEFINE_STRUCT(booked_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, total), (percentage, percent));
};

struct activity_row {
  BOOST_HANA_DEFINE_STRUCT(activity_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, total), (percentage, percent), (nanoseconds, mean),
                           (nanoseconds, p50), (nanoseconds, max), (std::string, kind));
};

struct communication_row {
  BOOST_HANA_DEFINE_STRUCT(communication_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, total), (percentage, percent), (std::string, counted_by));
};

struct launch_row {
  BOOST_HANA_DEFINE_STRUCT(launch_row, (std::string, name), (std::uint64_t, calls),
                           (std::uint64_t, shorter), (nanoseconds, total_delay),
                           (nanoseconds, p50_delay), (nanoseconds, max_delay),
                           (std::string, launch));
};

struct sync_row {
  BOOST_HANA_DEFINE_STRUCT(sync_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, total), (nanoseconds, max), (std::string, in_operator),
                           (std::string, in_annotation));
};

/// What some traces' devices did. Their figures are kept, and the traces are not.
class gpu_tables {
 public:
  gpu_tables() = default;
  /// Further activities count as communication if these globs match them or their operators.
  explicit gpu_tables(std::vector<std::string> communication) : globs_(std::move(communication)) {}

  /// If it `has_others`, a trace's rows have its rank or its path.
  void add(device_work const& trace, std::string const& path, bool has_others);

  std::vector<device_time_row> const& time() const noexcept { return devices_; }
  std::vector<stream_idle_row> const& idle() const noexcept { return streams_; }
  std::vector<booked_row> operators() const { return booked(operators_); }
  std::vector<booked_row> annotations() const { return booked(annotations_); }
  std::vector<activity_row> kernels(bool shortens_names) const;
  std::vector<communication_row> communication(bool shortens_names) const;
  std::vector<launch_row> launches(bool shortens_names) const;
  std::vector<sync_row> syncs() const;

  /// On the globs that matched nothing.
  trace_notes notes() const;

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
  std::vector<booked_row> booked(tallies const& rows) const;

  std::function<std::string(std::string_view)> namer(bool shortens_names) const;
  std::string communication_reason(device_work const& trace, activity const& work);
  void add_work(device_work const& trace, activity const& work, std::string_view kind);
  void add_syncs(device_work const& trace);

  std::vector<std::string> globs_;
  std::set<std::string> matched_globs_;
  std::set<std::int64_t> ranks_;
  std::vector<device_time_row> devices_;
  std::vector<stream_idle_row> streams_;
  tallies operators_, annotations_, kernels_, communication_, launches_, all_launches_, syncs_;
  std::int64_t work_ns_ = 0, host_wait_ns_ = 0, kernel_wait_ns_ = 0, other_wait_ns_ = 0;
  std::uint64_t activities_ = 0, without_launch_ = 0;
  stream_idle_row longest_gap_{};  // of a whole device
};

/// Reads several runs at once. Throws if none has a device's activity.
gpu_tables read_gpu_tables(std::vector<run_files> const& runs, summary_options const& options,
                           std::vector<std::string> const& communication, listener& out);

}  // namespace tracelet::analysis
