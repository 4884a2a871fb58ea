#pragma once

#include <fmt/core.h>

#include <istream>
#include <memory>
#include "analysis/base/limits.hpp"
#include "analysis/base/notes.hpp"
#include "analysis/import/inflater.hpp"

namespace tracelet::analysis {

/// The bytes of a stream in blocks, decompressed if it is gzip.
class byte_source {
 public:
  /// `on_progress`, if any, gets the number of bytes taken from `in` so far.
  byte_source(std::istream& in, std::function<void(std::uint64_t)> on_progress)
      : in_(&in), on_progress_(std::move(on_progress)), raw_(block_size) {
    block_ = read_raw();
    if (!block_.starts_with(gzip_magic)) return;
    inflater_ = std::make_unique<inflater>(inflater::wrapping::gzip);
    packed_ = block_;
    unpacked_.resize(block_size);
    block_ = unpack();
  }

  /// The current block: 64 KiB, but for the last. Empty at the end.
  std::string_view block() const noexcept { return block_; }
  /// Where that block starts.
  std::uint64_t offset() const noexcept { return offset_; }
  bool is_packed() const noexcept { return !unpacked_.empty(); }
  /// The compressed data stopped short of its end mark.
  bool cut() const noexcept { return cut_; }

  /// Other bytes follow the compressed data.
  bool has_tail() const noexcept { return has_tail_; }

  /// Moves on to the next block, and returns it.
  std::string_view advance() {
    offset_ += block_.size();
    block_ = is_packed() ? unpack() : read_raw();
    if (offset_ > limits::expansion_checked_from && offset_ / limits::expansion > taken_) {
      refuse_at(offset_, fmt::format("the gzip data expands past the limit of {} times its size; "
                                     "if that is right, decompress it first",
                                     limits::expansion));
    }
    return block_;
  }

 private:
  static constexpr std::string_view gzip_magic = "\x1f\x8b";
  static constexpr std::size_t block_size = 64 * 1024;

  std::string_view read_raw() {
    in_->read(raw_.data(), block_size);
    if (in_->bad()) refuse_at(offset_, "the file cannot be read");
    auto const size = static_cast<std::size_t>(in_->gcount());
    taken_ += size;
    if (on_progress_) on_progress_(taken_);
    return {raw_.data(), size};
  }

  std::string_view unpack() {
    std::span<char> room(unpacked_);
    while (!room.empty()) {
      if (packed_.empty()) packed_ = read_raw();
      if (between_members_ && packed_.empty()) break;
      if (between_members_ && packed_.front() == '\0') {  // padding, which gzip allows
        packed_.remove_prefix(1);
      } else if (between_members_ && !gzip_magic.starts_with(packed_.substr(0, 2))) {
        has_tail_ = true;
        break;
      } else if (!inflate_some(room)) {
        cut_ = true;
        break;
      }
    }
    return {unpacked_.data(), block_size - room.size()};
  }

  /// False if nothing more can be made of the input.
  bool inflate_some(std::span<char>& room) {
    inflater::progress const result = inflater_->unpack(packed_, room);
    if (result == inflater::progress::damaged)
      refuse_at(offset_ + block_size - room.size(),
                fmt::format("the gzip data is damaged: {}", inflater_->damage()));
    between_members_ = result == inflater::progress::member_ended;
    return result != inflater::progress::starved;
  }

  std::istream* in_;
  std::function<void(std::uint64_t)> on_progress_;
  std::vector<char> raw_, unpacked_;
  std::string_view block_, packed_;
  std::uint64_t offset_ = 0, taken_ = 0;
  std::unique_ptr<inflater> inflater_;
  bool between_members_ = false, cut_ = false, has_tail_ = false;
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
