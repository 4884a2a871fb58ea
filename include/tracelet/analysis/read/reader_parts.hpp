#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <tracelet/analysis/read/byte_source.hpp>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/event/event_sink.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

class chrome_reader;

/// A short cut through well-formed events. All that is unusual is left to the splitter, so the
/// result is the same without one.
class event_run_parser {
 public:
  virtual ~event_run_parser() = default;

  /// `text` follows an event, at `offset` in its file. Gives `reader` any number of the next
  /// events, and returns the size of their text.
  virtual std::size_t parse(std::string_view text, std::uint64_t offset, chrome_reader& reader) = 0;
};

/// What the command adds to the readers, from libraries that these headers do without. Each may be
/// null.
struct reader_parts {
  std::unique_ptr<event_run_parser> (*make_run_parser)() = nullptr;
  std::unique_ptr<inflater> (*make_inflater)() = nullptr;
  void (*read_perfetto)(byte_source& source, event_sink& sink, read_options const& options,
                        trace_notes& notes) = nullptr;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
