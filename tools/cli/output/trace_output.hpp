#pragma once

#include <algorithm>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/format/binary/writer.hpp>
#include <vector>

#include "common/suffix.hpp"
#include "output/chrome_writer.hpp"
#include "output/csv_writer.hpp"
#include "output/folded_writer.hpp"
#include "output/output_file.hpp"
#include "output/require_written.hpp"
#include "output/sorted_perfetto_writer.hpp"
#include "output/tensor_splitter.hpp"

namespace tracelet::cli {

/// What a writer is made from.
struct writer_parts {
  byte_sink& out;
  scratch& memory;
  trace_notes& notes;
  summary_options const& selection;  // only for folded stacks, which need the other spans too
};

struct output_format {
  std::string_view suffix;
  std::unique_ptr<event_sink> (*make)(writer_parts);
};

inline constexpr output_format output_formats[] = {
    {"json",
     [](writer_parts p) -> std::unique_ptr<event_sink> {
       return std::make_unique<chrome_writer>(p.out, p.memory);
     }},
    {"pftrace",
     [](writer_parts p) -> std::unique_ptr<event_sink> {
       return std::make_unique<sorted_perfetto_writer>(p.out, p.memory);
     }},
    {"tracelet",
     [](writer_parts p) -> std::unique_ptr<event_sink> {
       return std::make_unique<binary_writer>(p.out, p.memory);
     }},
    {"folded",
     [](writer_parts p) -> std::unique_ptr<event_sink> {
       return std::make_unique<folded_writer>(p.out, p.notes, p.selection);
     }},
    {"csv",
     [](writer_parts p) -> std::unique_ptr<event_sink> {
       return std::make_unique<csv_writer>(p.out);
     }},
};

/// The format that a path's suffix names, before any ".gz".
inline output_format const& format_of(std::string_view path) {
  std::string known;
  for (output_format const& format : output_formats) {
    if (has_suffix(path, format.suffix)) return format;
    known += join({known.empty() ? "." : ", .", format.suffix});
  }
  throw trace_error(join({path, ": the name must end in one of ", known}));
}

/// A trace on its way out. A file appears, or replaces an earlier one, only at `commit`.
class trace_output {
 public:
  /// A further ".gz" compresses.
  trace_output(std::string const& path, output_format const& format, summary_options selection = {})
      : selection_(std::move(selection)) {
    if (path.ends_with(".gz") && !TRACELET_DETAIL_ZLIB) {
      throw trace_error(path + ": this build cannot compress");
    }
    require_written(file_.emplace(path).result());
    open(*file_, format, platform::is_stream(path.c_str()) ? std::nullopt : std::optional(path));
  }

  trace_output(byte_sink& out, output_format const& format, summary_options selection = {})
      : selection_(std::move(selection)) {
    open(out, format, std::nullopt);
  }

  event_sink& events() noexcept { return tensors_ ? *tensors_ : *writer_; }

  /// After the events' `finish`. Returns what the format could not hold.
  trace_notes commit() {
    if (memory_.exhausted()) throw std::bad_alloc();
    if (file_) require_written(file_->result());
    if (tensors_) {
      require_written(tensors_->commit());  // first, so that whoever sees the trace finds its data
      if (tensors_->left_out()) notes_.emplace_back("the tensors' data is left out");
    }
    if (file_) require_written(file_->commit());
    return notes_;
  }

 private:
  // Only a trace that can be read again has use for a side file. Where there is no place for one,
  // the binary format holds the data itself.
  void open(byte_sink& out, output_format const& format, std::optional<std::string> path) {
    writer_ = format.make({out, memory_, notes_, selection_});
    if (!may_have_tensor_file(join({".", format.suffix}))) path.reset();
    if (path || format.suffix != "tracelet") tensors_.emplace(*writer_, std::move(path));
  }

  summary_options selection_;
  scratch memory_;
  trace_notes notes_;
  std::optional<output_file> file_;
  std::unique_ptr<event_sink> writer_;
  std::optional<tensor_splitter> tensors_;
};

}  // namespace tracelet::cli
