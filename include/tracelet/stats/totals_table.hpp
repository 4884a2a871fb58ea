#pragma once

#include <cstdio>
#include <span>
#include <tracelet/base/compiler.hpp>
#include <tracelet/event/event.hpp>
#include <tracelet/output/byte_sink.hpp>
#include <tracelet/stats/readable_text.hpp>
#include <tracelet/stats/span_totals.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::string_view too_short_legend =
    "[too short]: the median is too short for the clock to measure.";

inline bool is_saturated(std::span<span_totals const> rows) noexcept {
  bool found = place_times(rows)[span_place::thread] == INT64_MAX;
  for (span_totals const& row : rows) found = found || row.total_ns == INT64_MAX;
  return found;
}

/// Writes the rows of `live_totals` as aligned text. `info` tells of the clock.
TRACELET_DETAIL_COLD inline void write_totals_table(byte_sink& out,
                                                    std::span<span_totals const> rows,
                                                    trace_info const& info) {
  auto const write_cell = [&out](char const* text) {
    char padded[40];
    std::snprintf(padded, sizeof padded, "%8s  ", text);
    out.write(padded);
  };
  for (char const* title :
       {"calls", "total", "self", "self%", "min", "mean", "p50", "p90", "p99", "max"}) {
    write_cell(title);
  }
  out.write("name\n");

  place_times const wholes(rows);
  double const grain_ns = clock_grain_ns(info.clock_cost_ns, info.clock_resolution_ns);
  bool any_too_short = false;
  for (span_totals const& row : rows) {
    char text[32];
    std::snprintf(text, sizeof text, "%llu", static_cast<unsigned long long>(row.calls));
    write_cell(text);
    write_cell(duration_text(row.total_ns).chars);
    write_cell(duration_text(row.self_ns).chars);
    auto const whole_ns = static_cast<double>(wholes[place_of(row)]);
    bool const has_share = !row.async && whole_ns > 0;
    double const share = has_share ? static_cast<double>(row.self_ns) / whole_ns : 0;
    int const tenths = (static_cast<int>(share * 2000) + 1) / 2;
    std::snprintf(text, sizeof text, "%d.%d%%", tenths / 10, tenths % 10);
    write_cell(has_share ? text : "-");
    for (std::int64_t const time_ns :
         {row.min_ns, row.mean_ns, row.p50_ns, row.p90_ns, row.p99_ns, row.max_ns}) {
      write_cell(duration_text(time_ns).chars);
    }
    write_printable(out, row.name);
    if (row.async) out.write(" [async]");
    if (too_short(row, grain_ns)) out.write(" [too short]");
    out.write(row.device ? " [device]\n" : "\n");
    any_too_short = any_too_short || too_short(row, grain_ns);
  }
  out.write(any_too_short ? "Percentiles are within 1%. " : "Percentiles are within 1%.");
  if (any_too_short) out.write(too_short_legend);
  if (is_saturated(rows)) {
    out.write(" ");
    out.write(saturated_note);
  }
  out.write("\n");
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
