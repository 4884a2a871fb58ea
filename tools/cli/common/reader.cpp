// The only file that compiles the readers, and with them RapidJSON.

#include <tracelet/analysis/read/any_format.hpp>
#include <tracelet/analysis/read_trace.hpp>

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
