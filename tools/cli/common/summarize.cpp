#include "common/summarize.hpp"

namespace tracelet::cli {

void for_each_trace(std::vector<std::string> const& paths, summary_options const& options,
                    span_visitor const& read) {
  for (std::string const& path : paths) {
    span_table spans(options);
    read(path, spans);
  }
}

trace_summary summarize(std::vector<std::string> const& paths, summary_options const& options,
                        span_visitor const& read) {
  return {paths, options, [&read](std::string const& path, span_table& spans) {
            read(path, spans);
            return trace_notes();
          }};
}

}  // namespace tracelet::cli
