#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <string>
#include <string_view>
#include <tracelet/analysis/limits.hpp>
#include <tracelet/analysis/read/byte_source.hpp>
#include <tracelet/base/compiler.hpp>
#include <tracelet/base/text_arena.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A `byte_source` as a RapidJSON stream, which yields NULs after the end. Parsed "in situ", it
/// has strings decoded straight into an arena, which saves copying each twice.
/// RapidJSON's `copyOptimization` was measured too, and made it slower.
class json_stream {
 public:
  using Ch = char;

  explicit json_stream(byte_source& source) : source_(&source) { enter(source.block()); }

  char Peek() const noexcept { return *at_; }
  char const* Peek4() const noexcept { return end_ - at_ >= 4 ? at_ : nullptr; }
  char Take() {
    char const taken = *at_;
    if (++at_ == end_) next_block();
    return taken;
  }
  std::size_t Tell() const noexcept {
    return source_->offset() + (source_->block().empty() ? 0 : taken_here());
  }
  bool ended() const noexcept { return resume_ == nullptr && source_->block().empty(); }

  /// Of the bytes in this block, while no inserted text is left.
  void skip(std::size_t size) {
    if (size != 0 && (at_ += size) == end_) next_block();
  }

  /// Has `text` read next, as if it stood here. It holds no number, and all of any earlier one has
  /// been read.
  void insert(std::string text) {
    inserted_ = std::move(text);
    resume_ = std::exchange(at_, inserted_.data());
    resume_end_ = std::exchange(end_, at_ + inserted_.size());
    reserve(inserted_.size() + static_cast<std::size_t>(resume_end_ - resume_) + slack);
  }

  /// Counts from 1.
  std::uint64_t line() const noexcept {
    return lines_ + 1 + count_lines(source_->block().substr(0, taken_here()));
  }

  /// Up to `size` of the last bytes taken, and of the next ones in this block.
  std::string_view before(std::size_t size) { return last_bytes(std::min(size, Tell())); }
  std::string_view after(std::size_t size) const noexcept {
    return ended() ? "" : source_->block().substr(taken_here(), size);
  }

  // RapidJSON finds this by its argument. Its own is not inlined, and is called between all tokens.
  TRACELET_DETAIL_INLINE friend void SkipWhitespace(json_stream& in) {
    auto const is_space = [](char c) {
      return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
    };
    while (is_space(in.Peek())) in.Take();
  }

  // A string may move while it is decoded, so RapidJSON learns of no address.
  static char* PutBegin() noexcept { return nullptr; }
  void Put(char c) noexcept { texts_.put(c); }
  static std::size_t PutEnd(char* /*begin*/) noexcept { return 1; }

  /// The string just decoded, without its NUL. Valid until `forget`.
  std::string_view last_string() noexcept {
    std::string_view text = texts_.finish();
    text.remove_suffix(1);
    return text;
  }

  /// The last `size` bytes taken, up to the longest number. Valid until the next call.
  std::string_view last_bytes(std::size_t size) {
    std::size_t const here = ended() ? 0 : taken_here();
    if (size <= here) return {at_ - size, size};
    joined_.assign(tail_, tail_.size() - (size - here)).append(at_ - here, here);
    return joined_;
  }

  /// A copy that is valid until `forget`.
  std::string_view keep(std::string_view text) {
    reserve(text.size() + static_cast<std::size_t>(end_ - at_) + slack);
    texts_.put(text);
    return texts_.finish();
  }

  /// Frees the strings. The limit on an event's size counts from here.
  void forget() noexcept {
    texts_.clear();
    kept_from_ = source_->offset();
  }

 private:
  // Decoding makes nothing longer, but an escape or a closing quote may lie in the block before.
  static constexpr std::size_t slack = 8;

  std::size_t taken_here() const noexcept {
    return static_cast<std::size_t>((resume_ != nullptr ? resume_ : at_) - begin_);
  }

  /// By `find`, which is `memchr`: every block that is read passes through here.
  static std::uint64_t count_lines(std::string_view text) noexcept {
    std::uint64_t count = 0;
    for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos; ++at) ++count;
    return count;
  }

  void reserve(std::size_t size) {
    if (!texts_.reserve(size)) throw std::bad_alloc();
  }

  void enter(std::string_view block) {
    begin_ = at_ = block.empty() ? "" : block.data();
    end_ = at_ + (block.empty() ? 1 : block.size());
    reserve(block.size() + slack);
  }

  TRACELET_DETAIL_NOINLINE void next_block() {
    if (resume_ != nullptr) {
      at_ = std::exchange(resume_, nullptr);
      end_ = resume_end_;
      return;
    }
    if (source_->offset() - kept_from_ > limits::event_bytes) {
      refuse_at(source_->offset(), {"an event or a string is larger than the limit of ",
                                    decimal(limits::event_bytes / limits::mebibyte), " MiB"});
    }
    std::string_view const block = source_->block();
    lines_ += count_lines(block);
    tail_.erase(0, tail_.size() - std::min(tail_.size(), limits::number_bytes));
    tail_.append(block.substr(block.size() - std::min(block.size(), limits::number_bytes)));
    enter(source_->advance());
  }

  char const* at_ = nullptr;
  char const* end_ = nullptr;
  char const* begin_ = nullptr;
  char const* resume_ = nullptr;  // while inserted text is read
  char const* resume_end_ = nullptr;
  std::string inserted_;
  std::uint64_t lines_ = 0;  // in the blocks before
  scratch memory_;
  text_arena texts_{memory_};
  byte_source* source_;
  std::uint64_t kept_from_ = 0;
  std::string tail_;  // the end of the blocks before, for a number that starts there
  std::string joined_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
