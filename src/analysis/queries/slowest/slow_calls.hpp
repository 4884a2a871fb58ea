#pragma once

#include "analysis/model/selection.hpp"
#include "analysis/queries/row_types.hpp"

namespace tracelet::analysis {

/// `where` is the deepest span that holds most of the excess, and `path` the way to it. `command`
/// cuts the call out of the trace, for Perfetto.
struct slow_row {
  BOOST_HANA_DEFINE_STRUCT(slow_row, (std::string, name), (nanoseconds, start), (nanoseconds, took),
                           (nanoseconds, excess), (std::string, where), (std::string, cause),
                           (std::string, elsewhere), (std::string, path), (std::string, evidence),
                           (std::string, thread), (std::string, args), (std::string, command));
};

/// One slow call, and what is known of why.
struct slow_call {
  slow_row row;
  nanoseconds where, where_typical;  // the time there: in this call, and in a typical one
  std::string_view advice;           // on how to learn a cause that is unknown, or empty
};

struct slow_calls {
  /// Keeps the `most` slowest of both.
  void add(slow_calls const& other, std::size_t most);

  std::uint64_t count = 0;         // of all calls
  std::vector<slow_call> slowest;  // the very slowest first
};

/// A model keeps the arguments of the longest calls. With some options, those are not the ones that
/// are explained, and the trace is read again for them.
passes passes_to_explain(summary_options const& options);

/// Of the spans whose names match. Each is compared with those of its own place, and of its own
/// kind if the name nests in itself. Throws if there is none.
slow_calls find_slow_calls(trace_input& input, summary_options const& options,
                           std::string const& glob, std::size_t most);

using slow_calls_by_row = std::map<std::pair<std::string, span_place>, slow_calls>;

/// For each of the `most_names` with the most time and more than one call. The model must have
/// `usage` and `samples`, and `most` as its `longest_calls`.
slow_calls_by_row find_slow_calls(trace_input& input, trace_model const& model,
                                  summary_options const& options, std::size_t most_names,
                                  std::size_t most);

}  // namespace tracelet::analysis
