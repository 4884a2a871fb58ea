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

/// One stage of a call's way. `after` counts from the call's start.
struct way_row {
  BOOST_HANA_DEFINE_STRUCT(way_row, (std::string, step), (nanoseconds, after), (nanoseconds, took),
                           (std::string, thread), (std::string, meanwhile));
};

/// The slow calls that have one place and one cause.
struct tail_row {
  BOOST_HANA_DEFINE_STRUCT(tail_row, (std::string, where), (std::string, cause),
                           (std::uint64_t, calls), (nanoseconds, excess));
};

/// One slow call, and what is known of why.
struct slow_call {
  slow_row row;
  nanoseconds where, where_typical;  // the time there: in this call, and in a typical one
  std::string_view advice;           // on how to learn a cause that is unknown, or empty
  std::vector<way_row> way = {};
};

struct slow_calls {
  /// Keeps the `most` slowest of both.
  void add(slow_calls const& other, std::size_t most);

  std::uint64_t count = 0;         // of all calls
  std::vector<slow_call> slowest;  // the very slowest first
  /// The largest excess first, of all calls that took over `slow_above`.
  std::vector<tail_row> tail = {};
  nanoseconds typical{}, slow_above{};  // of the most common kind of call
};

struct slow_search {
  std::string glob;
  std::size_t most = 10;  // to explain one by one
  /// Only longer calls are wanted. Without it, the tail begins by the calls' spread.
  std::optional<std::int64_t> above_ns = {};
  bool with_tail = false, with_ways = false;
  /// If set, it is asked once about each call that would be wanted.
  std::function<bool(trace_model const&, model_span const&)> is_wanted = {};
};

/// The command that cuts some time out of a trace, for Perfetto.
std::string cut_command(run_files const& run, std::int64_t start_ns, std::int64_t end_ns);

/// What `find_slow_calls` needs of a model, to explain `most` calls of each name.
model_needs needs_to_explain(std::size_t most);

/// A model keeps the arguments of the longest calls. With some options, those are not the ones that
/// are explained, and the trace is read again for them.
passes passes_to_explain(summary_options const& options);

/// Of the spans whose names match. Each is compared with those of its own place, and of its own
/// kind if the name nests in itself, whatever their arguments. Throws if there is none.
slow_calls find_slow_calls(trace_input& input, summary_options const& options,
                           slow_search const& search);

using slow_calls_by_row = std::map<std::pair<std::string, span_place>, slow_calls>;

/// For each of the `most_names` with the most time and more than one call. The model must have
/// `needs_to_explain(most)`.
slow_calls_by_row find_slow_calls(trace_input& input, trace_model const& model,
                                  summary_options const& options, std::size_t most_names,
                                  std::size_t most);

}  // namespace tracelet::analysis
