#include "analysis/queries/gpu/gpu_tables.hpp"

#include <fmt/core.h>

#include <array>

#include "analysis/base/in_parallel.hpp"
#include "analysis/base/ranks.hpp"
#include "analysis/queries/gpu/idle_time.hpp"
#include "analysis/queries/gpu/short_names.hpp"

namespace tracelet::analysis {

namespace {

enum work_class : std::uint8_t { computing, copying, communicating };
constexpr std::string_view class_names[] = {"compute", "memory", "communication"};

/// One device, while its trace is added.
struct device_meter {
  void add(activity const& work, work_class kind) {
    all.add(work);
    by_class[kind].add(work);
    if (kind != copying) without_memory.add(work);
  }

  device_time_row row(std::string name, std::optional<std::int64_t> rank) const {
    nanoseconds const span(all.busy.span_ns()), busy(all.busy.busy_ns());
    nanoseconds const compute(by_class[computing].busy_ns()), memory(by_class[copying].busy_ns()),
        communication(by_class[communicating].busy_ns());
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

stream_idle_row idle_row(device_work const& trace, std::string name, idle_time const& idle) {
  gap const& longest = idle.longest;
  return {std::move(name),
          idle.activities,
          nanoseconds(idle.host_wait_ns),
          nanoseconds(idle.kernel_wait_ns),
          nanoseconds(idle.other_ns),
          nanoseconds(longest.length_ns),
          longest.next != nullptr
              ? std::optional(nanoseconds(longest.start_ns - trace.model().outline().origin_ns()))
              : std::nullopt,
          longest.next != nullptr
              ? trace.host_during(longest.start_ns, longest.length_ns, *longest.next)
              : ""};
}

}  // namespace

void gpu_tables::add(device_work const& trace, std::string const& path, bool has_others) {
  auto const rank = rank_of_trace(trace.model().info(), path);
  std::string file;
  if (has_others) file = rank && ranks_.insert(*rank).second ? rank_label(*rank) : input_name(path);
  std::vector<device_meter> devices(trace.devices().size());
  std::vector<idle_time> streams(trace.streams().size());
  keyed_list<std::string> reasons;
  for (activity const& work : trace.activities()) {
    add_time(work_ns_, work.end_ns - work.start_ns);
    if (!work.is_listed) continue;
    auto const make_reason = [&] { return communication_reason(trace, work); };
    std::string const& reason =
        reasons[reasons.number(make_reason, work.label, trace.operator_of(work))];
    work_class const kind = !reason.empty()                ? communicating
                            : work.role == span_role::copy ? copying
                                                           : computing;
    devices[trace.streams()[work.stream].device].add(work, kind);
    streams[work.stream].add(work);
    add_work(trace, work, class_names[kind]);
    if (!reason.empty())
      count(communication_, work.end_ns - work.start_ns, trace.model().labels().name(work.label),
            reason);
  }
  add_syncs(trace);

  auto const name_of = [&](device const& d) {
    return file.empty() ? d.name : fmt::format("{}, {}", file, d.name);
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
          trace, fmt::format("{}, {}", name_of(trace.devices()[stream.device]), stream.name),
          streams[at]));
  }
}

/// Empty if it is no communication.
std::string gpu_tables::communication_reason(device_work const& trace, activity const& work) {
  std::string_view const full = trace.model().labels().name(work.label),
                         launcher = trace.operator_of(work);
  function_name const name(full);
  bool is_added = false, is_excluded = false;
  for (std::string const& glob : globs_) {
    bool const excludes = glob.starts_with('-');
    for (std::string_view const text :
         {full, std::string_view(name.qualified), name.own(), launcher}) {
      if (!matches_name(std::string_view(glob).substr(excludes ? 1 : 0), text)) continue;
      matched_globs_.insert(glob);
      (excludes ? is_excluded : is_added) = true;
    }
  }
  if (is_excluded) return "";
  if (work.role == span_role::communication) return "its name";
  if (trace.is_of_collective(work)) return fmt::format("its operator, {}", launcher);
  return is_added ? "your globs" : "";
}

trace_notes gpu_tables::notes() const {
  trace_notes found;
  for (std::string const& glob : globs_) {
    if (!matched_globs_.contains(glob))
      found.push_back(
          fmt::format("no selected activity or its operator has the name \"{}\"", glob));
  }
  return found;
}

void gpu_tables::add_work(device_work const& trace, activity const& work, std::string_view kind) {
  std::int64_t const duration_ns = work.end_ns - work.start_ns;
  std::string_view const name = trace.model().labels().name(work.label);
  ++activities_;
  count(kernels_, duration_ns, name, kind);
  count(operators_, duration_ns, trace.operator_of(work));
  count(annotations_, duration_ns, trace.annotation_of(work));
  if (!work.origin) return void(++without_launch_);
  std::string_view const call =
      work.origin->call ? trace.model().labels().name(work.origin->call->label) : no_span_name;
  for (tally* row :
       {&count(launches_, work.delay_ns, name, call), &count(all_launches_, work.delay_ns, "")})
    row->shorter += work.is_shorter_than_launch ? 1U : 0U;
}

void gpu_tables::add_syncs(device_work const& trace) {
  if (!trace.has_any()) return;
  span_labels const& labels = trace.model().labels();
  trace.model().for_each([&](model_span span) {
    if (labels[span.label].role != span_role::sync) return;
    auto const caller = trace.callers().open_at(span.lane, span.start_ns);
    if (trace.spans().is_warm_up(labels[span.label].thread, span.start_ns) ||
        !trace.spans().clip(span))
      return;
    count(syncs_, span.duration_ns(), labels.name(span.label), trace.operator_at(caller),
          trace.annotation_at(caller));
  });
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

std::vector<booked_row> gpu_tables::booked(tallies const& rows) const {
  std::vector<booked_row> all;
  for (tally const* row : ranking(rows))
    all.push_back({row->name, row->durations.size(), nanoseconds(row->total_ns),
                   share_of(row->total_ns, work_ns_)});
  return all;
}

std::function<std::string(std::string_view)> gpu_tables::namer(bool shortens_names) const {
  if (!shortens_names) return [](std::string_view full) { return std::string(full); };
  std::vector<std::string_view> all;
  for (tally const& row : kernels_) all.emplace_back(row.name);
  return [names = short_names(all)](std::string_view full) { return names[full]; };
}

std::vector<communication_row> gpu_tables::communication(bool shortens_names) const {
  auto const name_of = namer(shortens_names);
  std::vector<communication_row> all;
  for (tally const* row : ranking(communication_))
    all.push_back({name_of(row->name), row->durations.size(), nanoseconds(row->total_ns),
                   share_of(row->total_ns, work_ns_), row->second});
  return all;
}

std::vector<activity_row> gpu_tables::kernels(bool shortens_names) const {
  auto const name_of = namer(shortens_names);
  std::vector<activity_row> all;
  for (tally const* row : ranking(kernels_)) {
    span_totals const calls = row->figures();
    all.push_back({name_of(row->name), calls.calls, nanoseconds(row->total_ns),
                   share_of(row->total_ns, work_ns_), nanoseconds(calls.mean_ns),
                   nanoseconds(calls.p50_ns), nanoseconds(calls.max_ns), row->second});
  }
  return all;
}

std::vector<launch_row> gpu_tables::launches(bool shortens_names) const {
  auto const name_of = namer(shortens_names);
  std::vector<launch_row> all;
  for (tally const* row : ranking(launches_)) {
    span_totals const delays = row->figures();
    all.push_back({name_of(row->name), delays.calls, row->shorter, nanoseconds(row->total_ns),
                   nanoseconds(delays.p50_ns), nanoseconds(delays.max_ns), row->second});
  }
  return all;
}

std::vector<sync_row> gpu_tables::syncs() const {
  std::vector<sync_row> all;
  for (tally const* row : ranking(syncs_)) {
    all.push_back({row->name, row->durations.size(), nanoseconds(row->total_ns),
                   nanoseconds(row->figures().max_ns), row->second, row->third});
  }
  return all;
}

gpu_tables read_gpu_tables(std::vector<run_files> const& runs, summary_options const& options,
                           std::vector<std::string> const& communication, listener& out) {
  struct reading {
    reading(run_files const& run, summary_options const& options, listener& out)
        : input(run, out),
          model(input, device_work::needs(options)),
          spans(model, options),
          work(spans) {}

    trace_input input;
    trace_model model;
    selection spans;
    device_work work;
  };
  gpu_tables found(communication);
  bool has_any = false;
  auto const read = [&](std::size_t at) {
    return std::make_unique<reading>(runs[at], options, out);
  };
  in_parallel(runs.size(), 0, read, [&](std::unique_ptr<reading> const& next) {
    next->input.tell();
    if (runs.size() == 1) next->work.require_any(runs[0]);
    next->input.tell(next->work.notes());
    has_any = has_any || next->work.has_any();
    found.add(next->work, next->input.files().name(), runs.size() > 1);
  });
  if (!has_any) throw trace_error("none of the traces has device activity");
  for (std::string const& note : found.notes()) out.note(note);
  return found;
}

}  // namespace tracelet::analysis
