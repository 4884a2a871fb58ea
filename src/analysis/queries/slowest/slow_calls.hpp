#pragma once

#include "analysis/model/selection.hpp"
#include "analysis/queries/row_types.hpp"
#include "analysis/queries/span_arguments.hpp"

namespace tracelet::analysis {

/// `where` is the deepest span that holds most of the excess, and `path` the way to it. `command`
/// cuts the call out of the trace, for Perfetto. The two sites are files and lines, or empty.
struct slow_row {
  BOOST_HANA_DEFINE_STRUCT(slow_row, (std::string, name), (nanoseconds, start), (nanoseconds, took),
                           (nanoseconds, excess), (std::string, where), (std::string, cause),
                           (std::string, elsewhere), (std::string, path), (std::string, evidence),
                           (std::string, thread), (std::string, args), (std::string, command),
                           (std::string, site), (std::string, where_site));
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

/// Where a slow call is in its model.
struct call_moment {
  struct held_lock {
    std::uint64_t thread;
    time_range time;
  };

  model_span call{};
  model_span guilty{};  // the longest span at `where`, cut to its time on the critical path
  std::vector<held_lock> holders = {};
};

/// One slow call, and what is known of why.
struct slow_call {
  slow_row row;
  nanoseconds where, where_typical;  // the time there: in this call, and in a typical one
  std::string_view advice;           // on how to learn a cause that is unknown, or empty
  call_moment moment = {};
  bool is_in_tail = false;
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

/// Such as "12 took over 5.00 ms."
inline std::string tail_heading(slow_calls const& found) {
  std::uint64_t count = 0;
  for (tail_row const& row : found.tail) count += row.calls;
  return fmt::format("{} took over {}.", count == 0 ? "None" : std::to_string(count),
                     readable_text(found.slow_above));
}

struct slow_search {
  std::string glob;
  std::size_t most = 10;  // to explain one by one
  /// Only longer calls are wanted. Without it, the tail begins by the calls' spread.
  std::optional<std::int64_t> above_ns = {};
  bool with_tail = false, with_ways = false;
  text_arguments text = text_arguments::shown;
  /// If set, it is asked once about each call that would be wanted.
  std::function<bool(trace_model const&, model_span const&)> is_wanted = {};
};

/// The command that cuts some time out of a trace, for Perfetto.
std::string cut_command(run_files const& run, std::int64_t start_ns, std::int64_t end_ns);
/// The same, up to its times.
std::string cut_command(run_files const& run);

/// What `find_slow_calls` needs of a model, to explain `most` calls of each name.
model_needs needs_to_explain(std::size_t most);

/// A model keeps the arguments of the longest calls. With some options, those are not the ones that
/// are explained, and the trace is read again for them.
passes passes_to_explain(summary_options const& options);

/// Of the spans whose names match. Each is compared with those of its own place, and of its own
/// kind if the name nests in itself, whatever their arguments. Throws if there is none.
slow_calls find_slow_calls(trace_input& input, summary_options const& options,
                           slow_search const& search);

}  // namespace tracelet::analysis
