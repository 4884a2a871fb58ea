#pragma once

#include <fstream>
#include <tracelet/format/binary/format.hpp>
#include "analysis/base/varint.hpp"

namespace tracelet::analysis {

/// A place in a binary trace from which it can be read.
struct checkpoint {
  std::uint64_t offset;
  std::int64_t time_ns;
};

/// Finds a file's checkpoints from its end backwards, and reads only as far as it is asked.
class checkpoint_finder {
 public:
  explicit checkpoint_finder(std::istream& in) : in_(&in) {
    in.clear();
    unread_ =
        static_cast<std::uint64_t>(std::max<std::streamoff>(in.seekg(0, std::ios::end).tellg(), 0));
  }

  std::optional<checkpoint> previous() {
    for (;;) {
      while (!candidates_.empty()) {
        auto const whole = read_at(candidates_.back());
        candidates_.pop_back();
        if (whole) return whole;
      }
      if (unread_ == 0) return std::nullopt;
      std::uint64_t const size = std::min(unread_, step);
      unread_ -= size;
      std::string const bytes = read(unread_, static_cast<std::size_t>(size) + opening_.size());
      // Forwards, since `rfind` calls `memcmp` for every byte.
      for (std::size_t at = 0; (at = bytes.find(opening_, at)) < size; ++at)
        candidates_.push_back(unread_ + at);
    }
  }

 private:
  static constexpr std::uint64_t step = 256 * 1024;

  /// The first bytes of a checkpoint's block, up to its time.
  static std::string opening() {
    using namespace binary_format;
    using binary_format::record;
    auto const start = [](record kind) {
      return static_cast<char>(head(shape::general, static_cast<std::uint64_t>(kind)));
    };
    std::string const numbers{
        start(record::forget), start(record::details),
        static_cast<char>(new_key << key_shift | static_cast<std::uint64_t>(field_kind::integer)),
        static_cast<char>(checkpoint_key.size())};
    return numbers + std::string(checkpoint_key);
  }

  std::string read(std::uint64_t offset, std::size_t size) {
    std::string bytes(size, '\0');
    in_->clear();
    in_->seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
    bytes.resize(static_cast<std::size_t>(in_->gcount()));
    return bytes;
  }

  /// Nothing unless a whole block's payload starts there.
  std::optional<checkpoint> read_at(std::uint64_t payload_at) {
    using namespace binary_format;
    if (payload_at < file_header_size + block_header_size) return std::nullopt;
    std::uint64_t const offset = payload_at - block_header_size;
    std::string const block = read(offset, block_header_size + payload_limit);
    if (block.size() < block_header_size) return std::nullopt;
    std::string_view const payload = std::string_view(block).substr(
        block_header_size, static_cast<std::size_t>(get_little_endian(block.data(), 4)));
    if (checksum(payload) != get_little_endian(block.data() + 4, 4)) return std::nullopt;
    std::size_t at = opening_.size();
    std::uint64_t const time =
        take_varint([&] { return at < payload.size() ? payload[at++] : '\0'; }).value_or(0);
    return checkpoint{offset, static_cast<std::int64_t>(unzigzag(time))};
  }

  std::istream* in_;
  std::string const opening_ = opening();
  std::vector<std::uint64_t> candidates_;  // from `unread_` on
  std::uint64_t unread_ = 0;
};

}  // namespace tracelet::analysis
