#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// What one repeat found: a number for each column, or NaN where it has none.
using figures = std::array<double, 10>;

struct column {
  std::string title;
  int decimals = 2;
  /// Shows the worst repeat instead of the median, and a row with any loss misses its target.
  bool is_loss = false;
};

/// The most that a row's first figure should be, outright or as a multiple of another row's.
struct target {
  double limit = 0;  // 0 if there is none
  std::string times_row = {};
};

struct row {
  std::string id, title;
  /// Runs in a process of its own, so its tracer and its memory are fresh. Throws if the run is
  /// not valid.
  std::function<figures()> repeat;
  target goal = {};
};

struct table {
  std::string title;
  int repeats = 1;
  std::vector<column> columns;
  std::vector<row> rows;
};

/// What a program prints, for a repeat that needs one of its own. Throws if it fails.
figures printed_by(std::string const& command);

/// Runs the rows' repeats in random order and prints the table as Markdown. Takes Google
/// Benchmark's flags. Returns the exit status: a failed run is an error, a missed target is not.
int run(table const& wanted, int argc, char** argv);

}  // namespace bench
