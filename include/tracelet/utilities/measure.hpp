#pragma once

#include <tracelet/base/heap_sort.hpp>
#include <tracelet/blueprint/trace_owner.hpp>
#include <tracelet/filter/all.hpp>
#include <tracelet/output/adaptors.hpp>
#include <tracelet/storage/ring.hpp>
#include <tracelet/tracer.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Keeps what the measured trace says of its clock.
template <class Policies>
struct clock_report {
  static inline constinit thread_local trace_info seen{};
  static void write(event const& /*e*/) noexcept {}
  static void finish(trace_info const& info) noexcept { seen = info; }
};

/// A tracer that records as `Policies` does, but touches no file: a ring stands in for the other
/// storages that reuse chunks.
template <class Policies>
using measured_twin =
    policy_set<std::conditional_t<
                   Policies::plan.is_pool(),
                   storage::ring<Policies::plan.is_pool() ? Policies::plan.pool_bytes() : kibibyte>,
                   typename Policies::storage>,
               std::conditional_t<Policies::is_switched, filter::runtime<>, filter::all>,
               output::on_demand<clock_report<Policies>>, typename Policies::clock,
               measuring<Policies>>;

template <class Twin>
TRACELET_DETAIL_NOINLINE double time_spans(int count) noexcept {
  using here = site<source<Twin>, "measure", "", 0>;
  std::uint64_t const start = platform::steady_ns();
  for (int i = 0; i < count; ++i) {
    scope<Twin> span;
    if (here::template scope_passes<false>()) here::scope(span);
  }
  return static_cast<double>(platform::steady_ns() - start) / count;
}

/// The median of some rounds. Each reuses the memory of the last, so page faults are left out.
template <class Twin>
double median_span_ns() noexcept {
  // Few enough for a small storage to keep them all.
  constexpr std::size_t room = Twin::plan.largest_chunk / 16;
  constexpr int count = room < 4096 ? static_cast<int>(room) : 4096;
  double rounds[31];
  for (double& ns : rounds) {
    ns = time_spans<Twin>(count);
    trace_access<typename Twin::key>::template request<&services::clear>();
  }
  heap_sort(rounds, std::size(rounds), [](double a, double b) { return a < b; });
  return rounds[std::size(rounds) / 2];
}

template <class Policies>
overhead measure_overhead() {
  using twin = measured_twin<Policies>;
  static_assert(twin::enabled);
  using trace = trace_access<typename twin::key>;
  overhead result;
  trace::template request<&services::set_switch>(true);
  result.span_ns = median_span_ns<twin>();
  trace::template request<&services::set_switch>(false);
  result.span_off_ns = Policies::is_switched ? median_span_ns<twin>() : result.span_ns;
  if (!trace::engine().dump("", nullptr)) return result;
  result.clock_cost_ns = clock_report<Policies>::seen.clock_cost_ns;
  result.clock_resolution_ns = clock_report<Policies>::seen.clock_resolution_ns;
  return result;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
