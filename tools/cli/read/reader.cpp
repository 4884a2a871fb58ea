// The only file that compiles the readers, and with them RapidJSON.

#include <tracelet/analysis/read/any_format.hpp>
#include <tracelet/analysis/read_trace.hpp>
#include "read/command_parts.hpp"

namespace tracelet {
inline namespace TRACELET_ABI {

trace_notes read_trace(std::istream& in, std::string_view name, event_sink& sink,
                       read_options const& options) {
  return cli::read_with_parts(in, name, sink, options, cli::command_parts());
}

trace_notes read_trace(std::string const& path, event_sink& sink, read_options const& options) {
  return detail::read_file(path, sink, options, cli::command_parts());
}

}  // namespace TRACELET_ABI
}  // namespace tracelet

namespace tracelet::cli {

reader_parts const& command_parts() noexcept {
  static constexpr reader_parts parts{
#ifdef TRACELET_HAS_SIMDJSON
      .make_run_parser = make_simdjson_parser,
#endif
#ifdef TRACELET_HAS_ISAL
      .make_inflater = make_isal_inflater,
#endif
#ifdef TRACELET_HAS_PROTOZERO
      .read_perfetto = read_perfetto,
#endif
  };
  return parts;
}

trace_notes read_with_parts(std::istream& in, std::string_view name, event_sink& sink,
                            read_options const& options, reader_parts const& parts) {
  return read_stream(in, name, sink, options, parts);
}

}  // namespace tracelet::cli
