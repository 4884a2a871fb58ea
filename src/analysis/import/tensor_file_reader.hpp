#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <tracelet/base/varint.hpp>
#include <tracelet/format/tensor/writer.hpp>
#include <tracelet/platform/process.hpp>
#include "analysis/base/forwarding_sink.hpp"
#include "analysis/base/notes.hpp"

namespace tracelet::analysis {

/// Adds the side file's bytes to a trace, as `tensor_data` events at its end. A side file that is
/// damaged or stale only costs a note, since the trace is whole without it.
class tensor_file_reader final : public forwarding_sink {
 public:
  tensor_file_reader(event_sink& next, std::string_view trace_path)
      : forwarding_sink(next), path_(tensor_file_path(trace_path)) {}

  void write(event const& e) override {
    if (e.kind == event_kind::tensor_data) has_own_data_ = true;
    if (e.kind == event_kind::instant && !wanted_) {
      wanted_ = e.find("tensor") != nullptr &&
                std::any_of(e.args.begin(), e.args.end(), [](auto& f) { return f.key == "data"; });
    }
    forwarding_sink::write(e);
  }

  void finish(trace_info const& info) override {
    if (wanted_ && !has_own_data_) {
      if (std::string const problem = read(info); !problem.empty()) {
        notes_.push_back(fmt::format("the tensors' data in {}: {}", path_, problem));
      }
    }
    forwarding_sink::finish(info);
  }

  trace_notes const& notes() const noexcept { return notes_; }

 private:
  /// Returns what went wrong, if anything.
  std::string read(trace_info const& info) {
    in_.open(path_, std::ios::binary);
    if (!in_) return platform::error_text(errno);
    if (take(tensor_file_magic.size()) != tensor_file_magic || take(16).size() != 16) {
      return "this is not a file of tensors";
    }
    if (number(0) != tensor_file_version) {
      return fmt::format("version {} is damage or needs a newer tracelet", number(0));
    }
    if (number(1) != static_cast<std::uint64_t>(info.base_time_ns)) {
      return "it has another base time, and so belongs to another trace";
    }
    forwarding_sink::flush(info);  // a JSON file may have told its base time only at its end
    while (!take(16).empty()) {
      if (bytes_.size() != 16 || !read_frame(number(0), number(1))) return "the file is cut off";
    }
    return in_.bad() ? "the file cannot be read" : "";
  }

  // In pieces, so that a damaged size allocates nothing.
  bool read_frame(std::uint64_t id, std::uint64_t size) {
    for (; size != 0; size -= bytes_.size()) {
      field const piece =
          text_field({}, take(static_cast<std::size_t>(std::min<std::uint64_t>(size, 64 * 1024))));
      if (piece.text.empty()) return false;
      forwarding_sink::write({.kind = event_kind::tensor_data, .id = id, .args = {&piece, 1}});
    }
    return true;
  }

  std::string_view take(std::size_t size) {
    bytes_.resize(size);
    in_.read(bytes_.data(), static_cast<std::streamsize>(size));
    bytes_.resize(static_cast<std::size_t>(in_.gcount()));
    return bytes_;
  }
  std::uint64_t number(std::size_t at) const { return get_little_endian(&bytes_[8 * at], 8); }

  std::string path_, bytes_;
  std::ifstream in_;
  trace_notes notes_;
  bool wanted_ = false, has_own_data_ = false;
};

}  // namespace tracelet::analysis
