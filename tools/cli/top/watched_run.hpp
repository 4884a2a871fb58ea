#pragma once

#include <deque>
#include <fstream>
#include <tracelet/analysis/read/binary/reader.hpp>
#include <tracelet/analysis/read_trace.hpp>
#include "input/part_joiner.hpp"
#include "input/run_files.hpp"
#include "top/checkpoints.hpp"

namespace tracelet::cli {

/// Reads the recent past of a run whose files may be growing, and as little else as it can.
class watched_run {
 public:
  explicit watched_run(run_files files) : files_(std::move(files)) {}

  /// Gives `sink` a short stretch that has the last event.
  void read_end(event_sink& sink) const {
    // Nothing may have happened since the last checkpoint, so this starts before it.
    piece last{files_.paths().back(), std::ifstream(files_.paths().back(), std::ios::binary)};
    last.find_start(INT64_MAX);
    read_from(last.start_ns - 1, sink);
  }

  /// Gives `sink` at least all from `from_ns` on that the files still have, and the open spans.
  void read_from(std::int64_t from_ns, event_sink& sink) const {
    // Once a file is open, it does not matter if the program removes it.
    std::deque<piece> pieces;
    for (std::size_t i = files_.paths().size(); i-- > 0;) {
      auto const& path = files_.paths()[i];
      piece next{path, std::ifstream(path, std::ios::binary)};
      if (!next.in && !pieces.empty()) break;
      if (pieces.emplace_front(std::move(next)).find_start(from_ns)) break;
    }
    part_joiner joiner(sink);
    for (piece& p : pieces) p.read(joiner);
    joiner.end();
  }

 private:
  struct piece {
    std::string path;
    std::ifstream in;
    std::string header = {};  // empty unless it is a plain binary trace
    std::uint64_t offset = binary_format::file_header_size;
    std::int64_t start_ns = 0;

    bool starts_by(std::int64_t from_ns) {
      auto const part = part_at(path);
      start_ns = part ? part->complete_from_ns : 0;
      return start_ns <= from_ns;
    }

    /// False if earlier files may be needed.
    bool find_start(std::int64_t from_ns) {
      header.resize(binary_format::file_header_size);
      if (!in.read(header.data(), std::ssize(header)) ||
          !header.starts_with(binary_format::magic)) {
        header.clear();
        return starts_by(from_ns);
      }
      checkpoint_finder finder(in);
      while (auto const found = finder.previous()) {
        if (found->time_ns > from_ns) continue;
        offset = found->offset;
        start_ns = std::max<std::int64_t>(found->time_ns, 0);
        return true;
      }
      return starts_by(from_ns);
    }

    void read(event_sink& sink) {
      if (header.empty()) return void(read_trace(path, sink));
      in.clear();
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
        throw trace_error(join({path, ": ", error.what()}));
      }
    }
  };

  run_files files_;
};

}  // namespace tracelet::cli
