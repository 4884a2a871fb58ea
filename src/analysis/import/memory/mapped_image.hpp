#pragma once

#include <bit>
#include <cstring>
#include <istream>
#include <map>
#include <tracelet/chunks/journal/layout.hpp>
#include "analysis/base/notes.hpp"

namespace tracelet::analysis {

/// A journal's header and catalog, copied from a file that its program may still be writing. Memory
/// never exceeds the file's size, whatever the file claims.
class mapped_image {
 public:
  /// `in` can seek, and has no buffer that could be stale. Throws `trace_error`.
  explicit mapped_image(std::istream& in) : in_(&in) {
    if (sizeof(void*) != 8 || std::endian::native != std::endian::little) {
      refuse_at(0, "a journal can be read only on a 64-bit little-endian machine");
    }
    read_header();
    if (header_.version == 0 || header_.version > mapped_version) {
      refuse_at(8, join({"the journal has version ", decimal(header_.version),
                         ", which is damage or needs a newer tracelet"}));
    }
    if (header_.size < least_size ||
        (is_flat() && (flat_chunk_size() < 256 || flat_chunk_size() > 65536))) {
      refuse_at(12, "the journal's header is damaged");
    }
    damaged = !is_flat() && file_size_ < header_.file_size;
  }

  bool damaged = false;

  catalog_header const& header() const noexcept { return header_; }
  std::uint64_t file_size() const noexcept { return file_size_; }

  /// Versions 1 and 2 are one extent of the catalog, and then chunks of one size. They have that
  /// size and the chunks' number in the places of `state` and `next`.
  bool is_flat() const noexcept { return header_.version < 3; }
  std::uint32_t flat_chunk_size() const noexcept {
    return static_cast<std::uint32_t>(header_.state);
  }
  std::uint64_t flat_chunk_count() const noexcept {
    return reinterpret_cast<std::uintptr_t>(header_.next);
  }

  void read_header() {
    // Before the size, which a running program only ever raises.
    bool const was_read = read_at(0, &header_, sizeof header_);
    in_->clear();
    file_size_ = static_cast<std::uint64_t>(
        std::max<std::streamoff>(in_->seekg(0, std::ios::end).tellg(), 0));
    if (!was_read || file_size_ < least_size)
      refuse_at(file_size_, "the journal ends inside its header");
  }

  bool read_at(std::uint64_t offset, void* to, std::size_t size) {
    in_->clear();
    in_->seekg(static_cast<std::streamoff>(offset));
    return !in_->read(static_cast<char*>(to), static_cast<std::streamsize>(size)).fail();
  }

  /// Where the extents of the catalog lie, in order, and none inside another.
  struct catalog_extent {
    std::uint64_t offset, address, size;
  };

  /// The first extent first: whatever its lists lead to is then in the copy too.
  void read_catalog(std::span<catalog_extent const> extents) {
    catalog_.clear();
    budget_ = 0;
    for (catalog_extent const& extent : extents) {
      std::vector<char> bytes(
          static_cast<std::size_t>(std::min(extent.size, file_size_ - extent.offset)));
      if (!read_at(extent.offset, bytes.data(), bytes.size()))
        refuse_at(extent.offset, "cannot read the journal");
      if (extent.offset == 0) copy_root(bytes);
      budget_ += bytes.size();
      catalog_[extent.address] = {extent.offset, std::move(bytes)};
    }
  }

  trace_root const& root() const noexcept { return root_; }

  /// Calls `visit(entry, rest, offset)` along a list until it returns null. `rest` is all after the
  /// entry, and `offset` its place in the file.
  template <class Entry, class Visit>
  void walk(Entry const* first, Visit const& visit, std::size_t size = sizeof(Entry)) {
    for (Entry const* at = first; at != nullptr;) {
      auto const [offset, bytes] = bytes_at(reinterpret_cast<std::uintptr_t>(at));
      if (bytes.size() < size || !claim_bytes(size)) {
        damaged = true;
        return;
      }
      Entry entry{};
      std::memcpy(&entry, bytes.data(), size);
      at = visit(entry, bytes.substr(size), offset);
    }
  }

  template <class Visit>
  void for_each_thread(Visit const& visit) {
    walk(
        root_.newest_thread,
        [&](thread_block const& block, std::string_view /*rest*/, std::uint64_t offset) {
          visit(block, offset);
          return block.older;
        },
        is_flat() ? offsetof(thread_block, fence) : sizeof(thread_block));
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
  static constexpr std::size_t least_size = sizeof(catalog_header) + sizeof(trace_root);

  struct copy {
    std::uint64_t offset;
    std::vector<char> bytes;
  };

  void copy_root(std::span<char const> first_extent) {
    std::size_t const size = header_.version == 1   ? offsetof(trace_root, overwritten_until)
                             : header_.version == 2 ? offsetof(trace_root, cleared_ticks)
                                                    : sizeof(trace_root);
    if (first_extent.size() < least_size) refuse_at(12, "the journal's header is damaged");
    std::memcpy(&root_, first_extent.data() + sizeof(catalog_header), size);
  }

  /// An address's offset in the file, and the bytes from there to its extent's end.
  std::pair<std::uint64_t, std::string_view> bytes_at(std::uint64_t address) const noexcept {
    auto extent = catalog_.upper_bound(address);
    if (extent == catalog_.begin()) return {};
    auto const& [start, found] = *--extent;
    if (address - start > found.bytes.size()) return {};
    auto const skipped = static_cast<std::size_t>(address - start);
    return {found.offset + skipped, {found.bytes.data() + skipped, found.bytes.size() - skipped}};
  }

  std::istream* in_;
  catalog_header header_{};
  trace_root root_{};
  std::uint64_t file_size_ = 0, budget_ = 0;
  std::map<std::uint64_t, copy> catalog_;  // by address
};

}  // namespace tracelet::analysis
