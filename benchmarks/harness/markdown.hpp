#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/table.hpp"

namespace bench {

struct outcome {
  std::vector<figures> repeats;
  bool failed = false;
};

/// By the row's id. Rows that were not selected are absent.
using outcomes = std::map<std::string, outcome>;

/// Prints each row's medians, with its first figure's spread and target.
void print_markdown(table const& wanted, outcomes const& found);

}  // namespace bench
