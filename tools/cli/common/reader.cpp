// The only file that compiles the readers, and with them RapidJSON, and the summary.

#include <tracelet/analysis/read/any_format.hpp>
#include <tracelet/analysis/read_trace.hpp>

#include "common/summarize.hpp"

namespace tracelet {
inline namespace TRACELET_ABI {

trace_notes read_trace(std::istream& in, std::string_view name, event_sink& sink,
                       read_options const& options) {
  return detail::read_stream(in, name, sink, options);
}

trace_notes read_trace(std::string const& path, event_sink& sink, read_options const& options) {
  return detail::read_file(path, sink, options);
}

}  // namespace TRACELET_ABI
}  // namespace tracelet

namespace tracelet::cli {

void for_each_trace(std::vector<run_files> const& runs, summary_options const& options,
                    span_visitor const& read) {
  for (run_files const& run : runs) {
    span_table spans(options);
    read(run, spans);
  }
}

trace_summary summarize(std::vector<run_files> const& runs, summary_options const& options,
                        span_visitor const& read) {
  auto next = runs.begin();
  return {std::vector<std::string>(runs.size()), options,
          [&](std::string const& /*path*/, span_table& spans) {
            read(*next++, spans);
            return trace_notes();
          }};
}

}  // namespace tracelet::cli
