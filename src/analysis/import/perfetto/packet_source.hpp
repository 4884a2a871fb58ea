#pragma once

#include "analysis/import/bytes/byte_source.hpp"

#include "analysis/base/varint.hpp"

namespace tracelet::analysis {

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
    bool is_cut = false;
    auto const next_byte = [&] { return (is_cut = !has_more()) ? '\0' : take(1)[0]; };
    std::uint64_t const size = take_varint(next_byte).value_or(UINT64_MAX);
    if (is_cut) return stop(cut);
    if (size > limits::event_bytes) return stop("a packet is larger than the limit of 64 MiB");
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

}  // namespace tracelet::analysis
