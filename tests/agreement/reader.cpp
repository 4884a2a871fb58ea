// Prints the rows of `trace_summary`, using only what the manual shows.

#include <iostream>
#include <tracelet/analysis/trace_summary.hpp>

int main(int argc, char** argv) {
  tracelet::trace_summary const summary({argv + 1, argv + argc});
  for (tracelet::span_totals const& row : summary.rows()) {
    std::cout << row.async << ' ' << row.device << ' ' << row.calls << ' ' << row.total_ns << ' '
              << row.self_ns << ' ' << row.p50_ns << ' ' << row.max_ns << ' ' << row.name << '\0';
  }
}
