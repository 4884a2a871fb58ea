#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <istream>
#include <map>
#include <span>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/record/mapped_layout.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A copy of a mapped file, which its program may still be writing. Memory never exceeds the file's
/// size, whatever the file claims.
class mapped_image {
 public:
  struct chunk_copy {
    chunk header;
    std::vector<std::byte> bytes;  // from the chunk's start to the end of its records
  };

  /// `in` can seek, and has no buffer that could be stale. Throws `trace_error`.
  explicit mapped_image(std::istream& in) : in_(&in) {
    read_header();
    read_catalog();
    std::map<std::uint64_t, std::uint64_t> blocks;  // their offsets, by serial number
    for_each_thread(
        [&](thread_block const& block, std::uint64_t offset) { blocks[block.serial] = offset; });
    for (std::uint64_t i = 0; i < header_.chunk_count; ++i) {
      std::uint64_t const offset = header_.chunks_offset + i * header_.chunk_size;
      if (offset >= file_size_) {
        damaged = true;
        break;
      }
      read_chunk(offset, blocks);
    }
    // Again, so that it knows every site that the chunks name.
    read_catalog();
  }

  std::vector<chunk_copy> chunks;
  bool damaged = false;

  trace_root root() const {
    auto found = get_raw<trace_root>(catalog_.data() + sizeof(mapped_header));
    if (header_.version == 1) found.overwritten_until = 0;
    return found;
  }

  /// Calls `visit(entry, rest)` along a list until it returns null. `rest` is all after the entry.
  template <class Entry, class Visit>
  void walk(Entry const* first, Visit const& visit) {
    for (Entry const* at = first; at != nullptr;) {
      std::uint64_t const offset = offset_of(at);
      if (offset > catalog_.size() || catalog_.size() - offset < sizeof(Entry) ||
          !claim_bytes(sizeof(Entry))) {
        damaged = true;
        return;
      }
      auto const* const bytes = reinterpret_cast<char const*>(catalog_.data()) + offset;
      std::string_view const rest(bytes + sizeof(Entry), catalog_.size() - offset - sizeof(Entry));
      at = visit(get_raw<Entry>(bytes), rest);
    }
  }

  template <class Visit>
  void for_each_thread(Visit const& visit) {
    thread_block const* at = root().newest_thread;
    walk(at, [&](thread_block const& block, std::string_view /*rest*/) {
      visit(block, offset_of(at));
      at = block.older;
      return at;
    });
  }

  /// Entries cannot add up to more than the catalog, unless damage has made them overlap or loop.
  bool claim_bytes(std::uint64_t size) noexcept {
    if (size > budget_) {
      damaged = true;
      return false;
    }
    budget_ -= size;
    return true;
  }

 private:
  std::uint64_t offset_of(void const* pointer) const noexcept {
    return reinterpret_cast<std::uintptr_t>(pointer) - header_.address;
  }

  bool read_at(std::uint64_t offset, void* to, std::size_t size) {
    in_->clear();
    in_->seekg(static_cast<std::streamoff>(offset));
    return !in_->read(static_cast<char*>(to), static_cast<std::streamsize>(size)).fail();
  }

  void read_header() {
    if (sizeof(void*) != 8 || std::endian::native != std::endian::little) {
      refuse_at(0, {"a mapped file can be read only on a 64-bit little-endian machine"});
    }
    in_->clear();
    file_size_ = static_cast<std::uint64_t>(
        std::max<std::streamoff>(in_->seekg(0, std::ios::end).tellg(), 0));
    constexpr std::size_t least = sizeof(mapped_header) + sizeof(trace_root);
    if (file_size_ < least || !read_at(0, &header_, sizeof header_)) {
      refuse_at(file_size_, {"the mapped file ends inside its header"});
    }
    if (header_.version == 0 || header_.version > mapped_version) {
      refuse_at(8, {"the mapped file has version ", decimal(header_.version),
                    ", which is damage or needs a newer tracelet"});
    }
    if (header_.chunk_size < 256 || header_.chunk_size > 65536 || header_.chunks_offset < least) {
      refuse_at(12, {"the mapped file's header is damaged"});
    }
  }

  void read_catalog() {
    catalog_.resize(static_cast<std::size_t>(std::min(header_.chunks_offset, file_size_)));
    if (!read_at(0, catalog_.data(), catalog_.size())) {
      refuse_at(0, {"cannot read the mapped file"});
    }
    budget_ = catalog_.size();
  }

  /// The header is read before and after the records: if it is the same, the chunk was not reused.
  void read_chunk(std::uint64_t offset, std::map<std::uint64_t, std::uint64_t> const& blocks) {
    chunk before{};
    chunk after{};
    if (!read_at(offset, &before, sizeof before)) {
      damaged = true;
      return;
    }
    if (before.sequence == 0) return;
    std::uint64_t size = before.sealed;
    if (size == 0) {
      auto const owner = blocks.find(before.thread);
      std::byte* position = nullptr;
      if (owner == blocks.end() || !read_at(owner->second, &position, sizeof position)) return;
      size = offset_of(position) - offset;
      // The thread has just moved on, and then it has sealed this chunk.
      if (size > header_.chunk_size && read_at(offset, &after, sizeof after)) size = after.sealed;
    }
    bool const is_sane = before.size == header_.chunk_size && size <= before.size &&
                         before.carried >= sizeof(chunk) && before.carried <= size;
    std::uint64_t const present = is_sane ? std::min(size, file_size_ - offset) : 0;
    std::vector<std::byte> bytes(static_cast<std::size_t>(present));
    bool const was_read = is_sane && read_at(offset, bytes.data(), bytes.size());
    if (!read_at(offset, &after, sizeof after) || after.sequence != before.sequence) return;
    damaged = damaged || !was_read || present < size;
    if (was_read && present >= before.carried) chunks.push_back({before, std::move(bytes)});
  }

  std::istream* in_;
  mapped_header header_{};
  std::uint64_t file_size_ = 0, budget_ = 0;
  std::vector<std::byte> catalog_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
