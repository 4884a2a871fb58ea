#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tracelet/analysis/read/byte_source.hpp>

#include "common/library.hpp"

namespace tracelet::cli {

/// The packets of a file, one at a time. protozero needs each whole, but the file may be far larger
/// than memory.
class packet_source {
 public:
  explicit packet_source(byte_source& source) : source_(&source), rest_(source.block()) {}

  /// Valid until the next call. Nothing at the end, which `fault` tells of.
  std::optional<std::string_view> next() {
    start_ = offset();
    if (!has_more()) return std::nullopt;
    if (rest_.front() != '\n') return stop("there is no packet here");
    rest_.remove_prefix(1);
    std::uint64_t size = 0;
    for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      if (!has_more()) return stop(cut);
      byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      size |= std::uint64_t{byte & 0x7FU} << shift;
      if (shift > 28 || size > limits::event_bytes)
        return stop("a packet is larger than the limit of 64 MiB");
    }
    if (size <= rest_.size()) return take(size);
    for (joined_.clear(); joined_.size() < size; joined_ += take(size - joined_.size())) {
      if (!has_more()) return stop(cut);
    }
    return joined_;
  }

  /// Where the last packet, or the fault, starts.
  std::uint64_t start() const noexcept { return start_; }
  /// Empty unless the packets stopped short.
  std::string_view fault() const noexcept { return fault_; }

 private:
  static constexpr std::string_view cut = "the file is cut off";

  std::uint64_t offset() const noexcept {
    return source_->offset() + source_->block().size() - rest_.size();
  }

  bool has_more() {
    if (rest_.empty()) rest_ = source_->advance();
    return !rest_.empty();
  }

  std::string_view take(std::uint64_t most) noexcept {
    std::string_view const taken = rest_.substr(0, static_cast<std::size_t>(most));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::nullopt_t stop(std::string_view why) noexcept {
    fault_ = why;
    return std::nullopt;
  }

  byte_source* source_;
  std::string_view rest_, fault_;
  std::string joined_;
  std::uint64_t start_ = 0;
};

}  // namespace tracelet::cli
