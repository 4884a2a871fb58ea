#pragma once

#include <boost/locale/encoding_utf.hpp>

#include "analysis/base/varint.hpp"
#include "analysis/import/bytes/byte_source.hpp"

namespace tracelet::analysis {

/// A file's text as UTF-8, by offset. It is read on demand, and kept until it is released.
class json_text {
 public:
  static constexpr int end = -1;
  static constexpr std::size_t context = 30;

  explicit json_text(byte_source& source) : source_(&source) {
    std::string_view const first = source.block();
    is_big_endian_ = first.starts_with("\xFE\xFF");
    is_wide_ = is_big_endian_ || first.starts_with("\xFF\xFE");  // as Windows PowerShell saves
    append(first);
  }

  /// The byte there, or `end`.
  TRACELET_DETAIL_INLINE int operator[](std::uint64_t offset) {
    if (offset - start_ >= bytes_.size() && !read_to(offset + 1)) return end;
    return static_cast<unsigned char>(bytes_[offset - start_]);
  }

  /// Shorter at the end of the text. Valid until the next call of any member.
  std::string_view view(std::uint64_t offset, std::size_t size) {
    read_to(offset + size);
    return std::string_view(bytes_).substr(offset - start_, size);
  }

  /// Of what is before `offset`, only the last `context` bytes will be asked for.
  void release(std::uint64_t offset) {
    if (offset - start_ < std::max(limits::mebibyte, bytes_.size() / 2)) return;
    std::size_t const size = offset - start_ - context;
    lines_ = line_at(start_ + size) - 1;
    bytes_.erase(0, size);
    start_ += size;
  }

  /// The line of a byte, and the text around it.
  std::string place(std::uint64_t offset) {
    std::size_t const size = std::min<std::uint64_t>(context, offset - start_);
    std::string_view near = view(offset - size, size + 10);
    near.remove_prefix(near.substr(0, size).rfind('\n') + 1);
    return fmt::format("line {}, near `{}`", line_at(offset),
                       trim(near.substr(0, near.find('\n'))));
  }

  /// A crash can leave a file's tail as NULs. They are no part of the text.
  bool has_blank_tail() const noexcept { return held_nuls_ != 0; }

 private:
  /// By `find`, which is `memchr`: all of the text passes through here.
  std::uint64_t line_at(std::uint64_t offset) const {
    std::string_view const before = std::string_view(bytes_).substr(0, offset - start_);
    std::uint64_t line = lines_ + 1;
    for (std::size_t at = 0; (at = before.find('\n', at)) != before.npos; ++at) ++line;
    return line;
  }

  TRACELET_DETAIL_NOINLINE bool read_to(std::uint64_t offset) {
    while (start_ + bytes_.size() < offset) {
      if (source_->block().empty()) return false;
      append(source_->advance());
    }
    return true;
  }

  void append(std::string_view block) {
    std::string const narrow = is_wide_ ? narrowed(block) : "";
    if (is_wide_) block = narrow;
    std::size_t const size = block.find_last_not_of('\0') + 1;
    // A hole in the file is damage however long it is.
    if (size != 0) bytes_.append(std::min(std::exchange(held_nuls_, 0), limits::mebibyte), '\0');
    bytes_.append(block.substr(0, size));
    held_nuls_ += block.size() - size;
  }

  std::string narrowed(std::string_view block) {
    for (std::size_t at = 0; at + 1 < block.size(); at += 2) {
      auto const unit = static_cast<unsigned>(get_little_endian(&block[at], 2));
      units_ += static_cast<char16_t>(is_big_endian_ ? unit << 8U | unit >> 8U : unit);
    }
    // The other half of a pair may be in the next block.
    std::size_t const size = units_.size() - (!units_.empty() && units_.back() >> 10U == 0x36);
    std::string text = boost::locale::conv::utf_to_utf<char>(units_.data(), units_.data() + size);
    units_.erase(0, size);
    return text;
  }

  byte_source* source_;
  std::string bytes_;
  std::u16string units_;
  std::uint64_t start_ = 0, lines_ = 0;  // of `bytes_`, and before them
  std::size_t held_nuls_ = 0;
  bool is_wide_ = false, is_big_endian_ = false;
};

}  // namespace tracelet::analysis
