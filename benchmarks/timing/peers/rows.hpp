#pragma once

#include <vector>

#include "harness/table.hpp"

namespace bench {

/// Adds the cases of each peer whose command is in BENCH_NAIVE, BENCH_TRACY or BENCH_LTTNG.
/// `tools/bench` sets those, having first cut the peers off from the network.
void add_peers(std::vector<row>& rows);

}  // namespace bench
