#pragma once

#include <fmt/core.h>

#include <array>
#include <istream>

#include "analysis/base/limits.hpp"
#include "analysis/base/notes.hpp"

namespace tracelet::analysis {

/// Bytes in blocks: those of a file, or what was packed in another source's.
class byte_source {
 public:
  byte_source(byte_source const&) = delete;
  byte_source& operator=(byte_source const&) = delete;
  virtual ~byte_source() = default;

  /// The current block: 64 KiB, but for the last. Empty at the end.
  std::string_view block() const noexcept { return block_; }
  /// Where that block starts.
  std::uint64_t offset() const noexcept { return offset_; }
  /// The packed data stopped short of its end mark.
  bool cut() const noexcept { return is_cut_ || (packed_ != nullptr && packed_->cut()); }
  /// The stream that these are the very bytes of, if there is one.
  virtual std::istream* stream() const noexcept { return nullptr; }

  /// Moves on to the next block, and returns it.
  std::string_view advance() {
    offset_ += block_.size();
    block_ = {room_.data(), fill(room_)};
    std::uint64_t const made = file_->totals_[depth_] += block_.size();
    if (made > file_->free_bytes_ && made / limits::expansion > file_->totals_[0]) {
      refuse_at(offset_, fmt::format("the data expands past the limit of {} times its size; if "
                                     "that is right, unpack it first",
                                     limits::expansion));
    }
    return block_;
  }

 protected:
  /// For a file, which may expand to `free_bytes` however small it is.
  explicit byte_source(std::uint64_t free_bytes) : free_bytes_(free_bytes) {}

  explicit byte_source(byte_source* packed)
      : packed_(packed), file_(packed->file_), depth_(packed->depth_ + 1) {
    if (depth_ > limits::packing_depth) {
      refuse_at(0, fmt::format("archives and compression are nested past the limit of {} levels",
                               limits::packing_depth));
    }
  }

  /// Takes the first block: when it is made, and again for each file of an archive.
  void begin() {
    block_ = {};
    offset_ = 0;
    advance();
  }

  byte_source& packed() const noexcept { return *packed_; }
  void mark_cut() noexcept { is_cut_ = true; }

 private:
  /// Returns how much of `room` it has filled: all, except at the end.
  virtual std::size_t fill(std::span<char> room) = 0;

  std::vector<char> room_ = std::vector<char>(64 * 1024);
  std::string_view block_;
  std::uint64_t offset_ = 0;
  byte_source *packed_ = nullptr, *file_ = this;
  std::size_t depth_ = 0;
  bool is_cut_ = false;

  // Of a file. The bytes so far are added up at each depth, so that many small files count too.
  std::array<std::uint64_t, limits::packing_depth + 1> totals_{};
  std::uint64_t free_bytes_ = 0;
};

/// Gets the number of a file's bytes that have been read so far. It may be empty.
using progress_function = std::function<void(std::uint64_t)>;

class stream_source final : public byte_source {
 public:
  explicit stream_source(std::istream& in, progress_function on_progress = {})
      : byte_source(limits::expansion_checked_from),
        in_(&in),
        on_progress_(std::move(on_progress)) {
    begin();
  }

  std::istream* stream() const noexcept override { return in_; }

 private:
  std::size_t fill(std::span<char> room) override {
    in_->read(room.data(), std::ssize(room));
    if (in_->bad()) refuse_at(offset(), "the file cannot be read");
    auto const size = static_cast<std::size_t>(in_->gcount());
    if (on_progress_) on_progress_(offset() + size);
    return size;
  }

  std::istream* in_;
  progress_function on_progress_;
};

/// A function that fills up to `size` bytes from `source`, and returns how many.
inline auto pull_from(byte_source& source) {
  return [&source, rest = source.block()](char* bytes, std::size_t size) mutable {
    if (rest.empty()) rest = source.advance();
    size = rest.copy(bytes, size);
    rest.remove_prefix(size);
    return size;
  };
}

}  // namespace tracelet::analysis
