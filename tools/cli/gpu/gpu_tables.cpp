#include "gpu/gpu_tables.hpp"

#include <algorithm>
#include <array>

#include "gpu/short_name.hpp"

namespace tracelet::cli {

namespace {

constexpr std::string_view class_names[] = {"compute", "memory", "communication"};

struct booked_row {
  BOOST_HANA_DEFINE_STRUCT(booked_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, total), (percentage, percent));
};

struct activity_row {
  BOOST_HANA_DEFINE_STRUCT(activity_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, total), (percentage, percent), (nanoseconds, mean),
                           (nanoseconds, p50), (nanoseconds, max), (std::string, kind));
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

/// One device, while its trace is added.
struct device_meter {
  void add(activity const& work) {
    all.add(work);
    by_class[static_cast<std::size_t>(work.kind)].add(work);
    if (work.kind != activity_class::memory) without_memory.add(work);
  }

  device_time_row row(std::string name, std::optional<std::int64_t> rank) const {
    nanoseconds const span(all.busy.span_ns()), busy(all.busy.busy_ns());
    nanoseconds const compute(by_class[0].busy_ns()), memory(by_class[1].busy_ns()),
        communication(by_class[2].busy_ns());
    return {std::move(name),
            rank,
            span,
            busy,
            span - busy,
            share_of((span - busy).count(), span.count()),
            compute,
            memory,
            communication,
            compute - nanoseconds(without_memory.busy_ns()) + communication};
  }

  idle_time all;
  std::array<busy_time, 3> by_class;
  busy_time without_memory;
};

/// The innermost span that covers at least half of a gap, on the thread that ended it, and its
/// annotation. Any such span is open at the gap's middle.
std::string host_during(device_trace const& trace, gap const& idle) {
  if (idle.next == nullptr || trace.host().all().empty()) return "";
  std::uint64_t const thread =
      idle.next->origin ? idle.next->origin->thread : trace.host().busiest_thread();
  std::int64_t const middle_ns = idle.start_ns + idle.length_ns / 2,
                     end_ns = idle.start_ns + idle.length_ns;
  host_span const* const span = host_spans::open_at(
      trace.host().latest(thread, middle_ns), middle_ns, [&](host_span const& s) {
        return std::min(s.end_ns, end_ns) - std::max(s.start_ns, idle.start_ns) >=
               idle.length_ns / 2;
      });
  if (span == nullptr) return "no span";
  std::string path(trace.name(span->label));
  std::string_view last = trace.name(span->label);
  for (std::string_view const outer :
       {trace.operator_at(span, middle_ns), trace.annotation_at(span, middle_ns)}) {
    if (outer != no_span_name && outer != std::exchange(last, outer)) path += join({" in ", outer});
  }
  return path;
}

stream_idle_row idle_row(device_trace const& trace, std::string name, idle_time const& idle) {
  gap const& longest = idle.longest;
  return {std::move(name),
          idle.activities,
          nanoseconds(idle.host_wait_ns),
          nanoseconds(std::max<std::int64_t>(idle.kernel_wait_ns - idle.jitter_ns, 0)),
          nanoseconds(idle.other_ns),
          nanoseconds(longest.length_ns),
          longest.next != nullptr ? std::optional(nanoseconds(longest.start_ns - trace.origin_ns()))
                                  : std::nullopt,
          host_during(trace, longest)};
}

}  // namespace

void gpu_tables::add(device_trace const& trace, std::string const& file,
                     std::optional<std::int64_t> rank) {
  std::vector<device_meter> devices(trace.devices().size());
  std::vector<idle_time> streams(trace.streams().size());
  for (activity const& work : trace.activities()) {
    event const what = trace.describe(work.label);
    if (!in_categories(what.category, selection_.categories) ||
        !in_names(what.name, selection_.names))
      continue;
    devices[trace.streams()[work.stream].device].add(work);
    streams[work.stream].add(work);
    add_work(trace, work);
  }
  add_syncs(trace);

  auto const name_of = [&](device const& d) {
    return file.empty() ? d.name : join({file, ", ", d.name});
  };
  for (std::size_t at = 0; at < devices.size(); ++at) {
    idle_time const& idle = devices[at].all;
    if (idle.activities == 0) continue;
    device const& d = trace.devices()[at];
    devices_.push_back(devices[at].row(name_of(d), d.rank ? d.rank : rank));
    add_time(host_wait_ns_, idle.host_wait_ns);
    add_time(kernel_wait_ns_, idle.kernel_wait_ns);
    add_time(other_wait_ns_, idle.other_ns);
    if (idle.longest.length_ns > longest_gap_.longest.count())
      longest_gap_ = idle_row(trace, name_of(d), idle);
  }
  for (std::size_t at = 0; at < streams.size(); ++at) {
    device_stream const& stream = trace.streams()[at];
    if (streams[at].activities != 0)
      streams_.push_back(idle_row(
          trace, join({name_of(trace.devices()[stream.device]), ", ", stream.name}), streams[at]));
  }
}

void gpu_tables::add_work(device_trace const& trace, activity const& work) {
  std::int64_t const duration_ns = work.end_ns - work.start_ns;
  std::string_view const name = trace.name(work.label);
  add_time(work_ns_, duration_ns);
  ++activities_;
  count(kernels_, duration_ns, name, class_names[static_cast<std::size_t>(work.kind)]);
  count(operators_, duration_ns, trace.operator_of(work));
  count(annotations_, duration_ns, trace.annotation_of(work));
  if (!work.origin) return void(++without_launch_);
  std::string_view const call =
      work.origin->span != nullptr ? trace.name(work.origin->span->label) : no_span_name;
  for (tally* row :
       {&count(launches_, work.delay_ns, name, call), &count(all_launches_, work.delay_ns, "")})
    row->shorter += work.is_shorter_than_launch ? 1U : 0U;
}

void gpu_tables::add_syncs(device_trace const& trace) {
  for (host_span const& span : trace.host().all()) {
    if (span.role != host_role::call || !contains(trace.name(span.label), "Synchronize")) continue;
    std::int64_t start_ns = span.start_ns, end_ns = span.end_ns;
    if (!trace.select(start_ns, end_ns, span.thread, span.start_ns)) continue;
    count(syncs_, end_ns - start_ns, trace.name(span.label),
          trace.operator_at(&span, span.start_ns), trace.annotation_at(&span, span.start_ns));
  }
}

gpu_tables::tally& gpu_tables::count(tallies& rows, std::int64_t duration_ns, std::string_view name,
                                     std::string_view second, std::string_view third) {
  auto const make = [&] {
    return tally{std::string(name), std::string(second), std::string(third)};
  };
  tally& row = rows[rows.number(make, name, second, third)];
  add_time(row.total_ns, duration_ns);
  row.durations.add(duration_ns);
  return row;
}

std::vector<gpu_tables::tally const*> gpu_tables::ranking(tallies const& rows) {
  std::vector<tally const*> order;
  for (tally const& row : rows) order.push_back(&row);
  std::stable_sort(order.begin(), order.end(),
                   [](tally const* a, tally const* b) { return a->total_ns > b->total_ns; });
  return order;
}

table gpu_tables::time() const { return make_table("time", "Each device's time", devices_); }

table gpu_tables::idle() const { return make_table("idle", "Each stream's gaps", streams_); }

table gpu_tables::booked(std::string key, std::string caption, tallies const& rows) const {
  std::vector<booked_row> all;
  for (tally const* row : ranking(rows))
    all.push_back({row->name, row->durations.size(), nanoseconds(row->total_ns),
                   share_of(row->total_ns, work_ns_)});
  return make_table(std::move(key), std::move(caption), all);
}

table gpu_tables::operators() const {
  return booked("operators", "Device time by operator", operators_);
}

table gpu_tables::annotations() const {
  return booked("annotations", "Device time by annotation", annotations_);
}

table gpu_tables::kernels(bool shortens_names) const {
  std::vector<activity_row> all;
  for (tally const* row : ranking(kernels_)) {
    span_totals const calls = row->figures();
    all.push_back({shortens_names ? short_kernel_name(row->name) : row->name, calls.calls,
                   nanoseconds(row->total_ns), share_of(row->total_ns, work_ns_),
                   nanoseconds(calls.mean_ns), nanoseconds(calls.p50_ns), nanoseconds(calls.max_ns),
                   row->second});
  }
  return make_table("kernels", "Kernels and copies", all);
}

table gpu_tables::launches(bool shortens_names) const {
  std::vector<launch_row> all;
  for (tally const* row : ranking(launches_)) {
    span_totals const delays = row->figures();
    all.push_back({shortens_names ? short_kernel_name(row->name) : row->name, delays.calls,
                   row->shorter, nanoseconds(row->total_ns), nanoseconds(delays.p50_ns),
                   nanoseconds(delays.max_ns), row->second});
  }
  return make_table("launches", "From launch to start", all);
}

table gpu_tables::syncs() const {
  std::vector<sync_row> all;
  for (tally const* row : ranking(syncs_)) {
    all.push_back({row->name, row->durations.size(), nanoseconds(row->total_ns),
                   nanoseconds(row->figures().max_ns), row->second, row->third});
  }
  return make_table("syncs", "Where the host waited for a device", all);
}

}  // namespace tracelet::cli
