#pragma once

#include <algorithm>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <tracelet/analysis/csv_writer.hpp>
#include <tracelet/analysis/folded_writer.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/output/file_sink.hpp>
#include <tracelet/output/json_writer.hpp>
#include <vector>

namespace tracelet::inline TRACELET_ABI::detail {

/// What a writer is made from.
struct writer_parts {
  byte_sink& out;
  scratch& memory;
  trace_notes& notes;
};

struct output_format {
  std::string_view suffix;
  std::unique_ptr<event_sink> (*make)(writer_parts);
};

inline constexpr output_format output_formats[] = {
    {"json",
     [](writer_parts p) -> std::unique_ptr<event_sink> {
       return std::make_unique<json_writer>(p.out, p.memory);
     }},
    {"folded",
     [](writer_parts p) -> std::unique_ptr<event_sink> {
       return std::make_unique<folded_writer>(p.out, p.notes);
     }},
    {"csv",
     [](writer_parts p) -> std::unique_ptr<event_sink> {
       return std::make_unique<csv_writer>(p.out);
     }},
};

/// The format that a path's suffix names, before any ".gz".
inline output_format const& format_of(std::string_view path) {
  std::string lower(path.substr(0, path.size() - (path.ends_with(".gz") ? 3 : 0)));
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  std::string known;
  for (output_format const& format : output_formats) {
    if (lower.ends_with(join({".", format.suffix}))) return format;
    known += join({known.empty() ? "." : ", .", format.suffix});
  }
  throw trace_error(join({path, ": the name must end in one of ", known}));
}

inline void require_written(status const& result) {
  if (!result) throw trace_error(result.message());
}

/// A trace on its way out. A file appears, or replaces an earlier one, only at `commit`.
class trace_output {
 public:
  /// A file in the format that its suffix names. A further ".gz" compresses it.
  explicit trace_output(std::string const& path) : trace_output(path, format_of(path)) {}

  trace_output(std::string const& path, output_format const& format) {
    if (path.ends_with(".gz") && !TRACELET_DETAIL_ZLIB) {
      throw trace_error(path + ": this build cannot compress");
    }
    require_written(file_.emplace(path).result());
    writer_ = format.make({*file_, memory_, notes_});
  }

  trace_output(byte_sink& out, output_format const& format) {
    writer_ = format.make({out, memory_, notes_});
  }

  event_sink& events() noexcept { return *writer_; }

  /// After the events' `finish`. Returns what the format could not hold.
  trace_notes commit() {
    if (memory_.exhausted()) throw std::bad_alloc();
    if (file_) require_written(file_->commit());
    return notes_;
  }

 private:
  scratch memory_;
  trace_notes notes_;
  std::optional<file_sink> file_;
  std::unique_ptr<event_sink> writer_;
};

}
