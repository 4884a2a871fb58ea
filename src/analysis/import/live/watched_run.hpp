#pragma once

#include <fmt/core.h>

#include <deque>
#include <fstream>
#include <tracelet/analysis/read_trace.hpp>
#include "analysis/base/event_spool.hpp"
#include "analysis/import/binary/reader.hpp"
#include "analysis/import/live/checkpoints.hpp"
#include "analysis/import/runs/part_joiner.hpp"
#include "analysis/import/runs/run_choice.hpp"

namespace tracelet::analysis {

/// Reads the recent past of a run whose files may be growing, and as little else as it can.
class watched_run {
 public:
  explicit watched_run(trace_files files) : files_(std::move(files)) {}

  trace_file const& last_file() const noexcept { return files_.back(); }

  /// Gives `sink` a short stretch that has the last event.
  void read_end(event_sink& sink) const {
    if (files_.back().is_journal)
      return void(read_trace(files_.back().path, sink, {.from_ns = INT64_MAX}));
    // Nothing may have happened since the last checkpoint, so this starts before it.
    piece last(files_.back());
    last.find_start(INT64_MAX);
    read_from(last.start_ns - 1, sink);
  }

  /// Gives `sink` at least all from `from_ns` on that the files still have, and the open spans.
  void read_from(std::int64_t from_ns, event_sink& sink) const {
    // Once a file is open, it does not matter if the program removes it.
    std::deque<piece> pieces;
    for (std::size_t i = files_.size(); i-- > 0;) {
      piece next(files_[i]);
      if (!next.in && !pieces.empty()) break;
      if (pieces.emplace_front(std::move(next)).find_start(from_ns)) break;
    }
    // A journal may become a part while the earlier ones are read, so it is copied first. If it has
    // done so already, they no longer reach up to it.
    std::optional<spooled_trace> journal;
    if (pieces.size() > 1 && files_.back().is_journal) {
      pieces.back().read(from_ns, journal.emplace());
      pieces.pop_back();
      if (integer_detail(journal->info, part_key) != files_.back().part) pieces.clear();
    }
    part_joiner joiner(sink);
    for (piece& p : pieces) p.read(from_ns, joiner);
    if (journal) journal->replay(joiner);
    joiner.end();
  }

 private:
  struct piece {
    explicit piece(trace_file const& of)
        : file(&of), in(of.path, std::ios::binary), start_ns(of.whole_from_ns) {}

    trace_file const* file;
    std::ifstream in;
    std::string header;  // empty unless it is a plain binary trace
    std::uint64_t offset = binary_format::file_header_size;
    std::int64_t start_ns;

    /// False if earlier files may be needed.
    bool find_start(std::int64_t from_ns) {
      header.resize(binary_format::file_header_size);
      if (!in.read(header.data(), std::ssize(header)) ||
          !header.starts_with(binary_format::magic)) {
        header.clear();
        return start_ns <= from_ns;
      }
      checkpoint_finder finder(in);
      while (auto const found = finder.previous()) {
        if (found->time_ns > from_ns) continue;
        offset = found->offset;
        start_ns = std::max<std::int64_t>(found->time_ns, 0);
        return true;
      }
      return start_ns <= from_ns;
    }

    void read(std::int64_t from_ns, event_sink& sink) {
      if (file->is_journal) return void(read_trace(file->path, sink, {.from_ns = from_ns}));
      in.clear();
      if (header.empty()) {
        // By its path, a file that is missing is said to be so.
        return void(in.seekg(0) ? read_trace(in, file->path, sink) : read_trace(file->path, sink));
      }
      in.seekg(static_cast<std::streamoff>(offset));
      auto const pull = [this, rest = std::string_view(header)](char* bytes,
                                                                std::size_t size) mutable {
        if (rest.empty())
          return static_cast<std::size_t>(
              in.read(bytes, static_cast<std::streamsize>(size)).gcount());
        size = rest.copy(bytes, size);
        rest.remove_prefix(size);
        return size;
      };
      try {
        read_binary(pull, sink);
      } catch (binary_error const& error) {
        throw trace_error(fmt::format("{}: {}", file->path, error.what()));
      }
    }
  };

  trace_files files_;
};

}  // namespace tracelet::analysis
