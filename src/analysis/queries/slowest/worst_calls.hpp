#pragma once

#include "analysis/queries/slowest/call_context.hpp"
#include "analysis/queries/slowest/slow_calls.hpp"

namespace tracelet::analysis {

/// What `slowest` says of a whole trace, where nobody has chosen a name.
struct worst_calls {
  static constexpr std::size_t most = 200, most_of_name = 10, most_tails = 2;

  using key = std::pair<std::string, span_place>;

  struct name_spread {
    std::uint64_t calls = 0;
    std::int64_t excess_ns = 0;  // the largest
  };

  struct name_tail {
    key name;
    std::int64_t excess_ns;  // of all its slow calls
    slow_calls calls;        // without `slowest`
  };

  std::vector<slow_call> calls;  // the largest excess first
  /// The heaviest first, but not those that only repeat a part of another's.
  std::vector<name_tail> tails;
  std::map<key, name_spread> names;
};

/// The model must have `needs_to_explain(worst_calls::most_of_name)`, and `spans` whole edges.
worst_calls find_worst_calls(trace_input& input, selection const& spans,
                             call_context const& context, text_arguments text);

}  // namespace tracelet::analysis
