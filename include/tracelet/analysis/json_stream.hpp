#pragma once

#include <rapidjson/stream.h>

#include <cstddef>
#include <string_view>
#include <tracelet/analysis/byte_source.hpp>
#include <tracelet/analysis/limits.hpp>
#include <tracelet/platform/compiler.hpp>

namespace tracelet::inline TRACELET_ABI::detail {

/// A `byte_source` as a RapidJSON stream, which yields NULs after the end.
class json_stream {
 public:
  using Ch = char;

  /// RapidJSON gathers a whole string before it tells anyone, so the limit on strings is kept
  /// here. `token_offset` is where the block starts in which the last token ended.
  json_stream(byte_source& source, std::uint64_t const& token_offset)
      : source_(&source), token_offset_(&token_offset) {
    enter(source.block());
  }

  char Peek() const noexcept { return *at_; }
  char const* Peek4() const noexcept { return end_ - at_ >= 4 ? at_ : nullptr; }
  char Take() {
    char const taken = *at_;
    if (++at_ == end_) enter(next_block(*source_, *token_offset_));
    return taken;
  }
  std::size_t Tell() const noexcept {
    auto const left = static_cast<std::size_t>(end_ - at_);
    return source_->offset() + (ended() ? 0 : source_->block().size() - left);
  }
  bool ended() const noexcept { return source_->block().empty(); }

  // RapidJSON names these even when it does not parse in place.
  static char* PutBegin() noexcept { return nullptr; }
  static void Put(char /*c*/) noexcept {}
  static std::size_t PutEnd(char* /*begin*/) noexcept { return 0; }

 private:
  void enter(std::string_view block) noexcept {
    at_ = block.empty() ? "" : block.data();
    end_ = at_ + (block.empty() ? 1 : block.size());
  }

  // Static, so that the parser's copy of the stream can stay in registers.
  TRACELET_DETAIL_NOINLINE static std::string_view next_block(byte_source& source,
                                                              std::uint64_t token_offset) {
    if (source.offset() - token_offset > limits::event_bytes) {
      refuse_at(source.offset(), {"a string, number or gap is longer than the limit of ",
                                  decimal(limits::event_bytes / limits::mebibyte), " MiB"});
    }
    return source.advance();
  }

  char const* at_ = nullptr;
  char const* end_ = nullptr;
  byte_source* source_;
  std::uint64_t const* token_offset_;
};

}

template <>
struct rapidjson::StreamTraits<tracelet::detail::json_stream> {
  enum { copyOptimization = 1 };
};
