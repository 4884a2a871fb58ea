#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_MAPS_FILES
#include <tracelet/base/text_buffer.hpp>
#include <tracelet/chunks/catalog.hpp>
#include <tracelet/chunks/journal/layout.hpp>
#include <tracelet/platform/mapping.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A journal's file, and the parts of it that are mapped. Before there is a file, and where there
/// can be none, the catalog lies in plain memory. The trace buffer's lock guards it.
class journal_file final : public catalog_source {
 public:
  /// Where it lies, or lay before it was removed. Empty if there is no file.
  text_buffer path;

  bool is_open() const noexcept { return size_ != 0; }
  std::uint64_t size() const noexcept { return size_; }
  bool is_in_memory() const noexcept { return is_in_memory_; }
  /// Null if there was no memory.
  catalog_header* header() const noexcept { return first_; }

  /// Puts a new file behind the catalog. Returns an errno value: EEXIST if the name is taken, and
  /// ENOTSUP if the file system is not safe and must be.
  TRACELET_DETAIL_COLD int create(char const* name, unsigned permissions, bool must_be_safe) {
    if (first_ == nullptr) return ENOMEM;
    if (int const error = file_.create(name, permissions)) return error;
    path = text_buffer{name};
    file_.overwrite_in_place();
    platform::mapped_file::file_system const disk = file_.look_at_file_system();
    is_in_memory_ = disk.is_memory;
    // With less room it would keep less than the output can hold.
    int error = must_be_safe && !disk.is_safe        ? ENOTSUP
                : !can_spare(last_part_of(disk) / 4) ? ENOSPC
                                                     : 0;
    first_->state = journal_state::being_made;
    first_->file_size = 0;
    for (catalog_header* part = first_; part != nullptr && error == 0; part = part->next) {
      std::span<std::byte> const bytes(reinterpret_cast<std::byte*>(part), part->size);
      if ((error = file_.write_at(size_, bytes)) != 0) break;
      std::byte* const pages = file_.map(size_, bytes.size());
      if (pages == nullptr || !platform::move_pages(pages, part, bytes.size())) error = ENOMEM;
      is_mapped_ = true;
      size_ += bytes.size();
    }
    first_->state = journal_state::in_use;
    if (error != 0) {
      remove();
      forget();
    }
    return error;
  }

  /// False if someone has removed or replaced it.
  bool has_its_name() const noexcept { return file_.lies_at(path.c_str()); }

  TRACELET_DETAIL_COLD void remove() const noexcept {
    if (has_its_name()) platform::remove_file(path.c_str());
  }

  /// Whether the disk can give this much more. Half of what it has is left to the output, and its
  /// last part to other programs.
  TRACELET_DETAIL_COLD bool can_spare(std::size_t size) noexcept {
    if (!is_usable()) return false;
    platform::mapped_file::file_system const disk = file_.look_at_file_system();
    std::uint64_t const last_part = last_part_of(disk);
    return disk.free >= size + (size_ > last_part ? size_ : last_part);
  }

  /// Returns the new extent's offset, or 0.
  TRACELET_DETAIL_COLD std::uint64_t extend(std::size_t size, std::size_t alignment = 1) noexcept {
    std::uint64_t const offset = (size_ + alignment - 1) / alignment * alignment;
    if (!is_open() || !reserve(offset, size)) return 0;
    first_->file_size = size_ = offset + size;
    return offset;
  }
  TRACELET_DETAIL_INLINE bool reserve(std::uint64_t offset, std::size_t size) noexcept {
    return is_usable() && file_.reserve(offset, size) == 0;
  }

  /// A new extent that is mapped, or null. `size` is rounded up to whole units.
  TRACELET_DETAIL_COLD std::byte* map_more(std::size_t& size) noexcept {
    size = (size + extent_unit - 1) / extent_unit * extent_unit;
    std::uint64_t const offset = extend(size);
    return offset != 0 ? file_.map(offset, size) : nullptr;
  }

  /// Null if the host has closed it, as a daemon does, and it cannot be opened again.
  TRACELET_DETAIL_INLINE platform::mapped_file* access() noexcept {
    return is_usable() ? &file_ : nullptr;
  }

  TRACELET_DETAIL_COLD std::span<std::byte> take_for_catalog(std::size_t size) noexcept override {
    size += sizeof(catalog_header) + catalog_size_ / 2;
    std::byte* pages = map_more(size);
    // The file would be unreadable with a part of its catalog elsewhere.
    if (pages == nullptr && !is_usable()) pages = platform::take_pages(size, false);
    if (pages == nullptr) return {};
    auto* const part = new (pages) catalog_header{{},
                                                  mapped_version,
                                                  journal_state::in_use,
                                                  reinterpret_cast<std::uintptr_t>(pages),
                                                  size,
                                                  nullptr,
                                                  1,
                                                  1,
                                                  0};
    platform::keep_order();
    std::memcpy(part->magic, mapped_magic.data(), sizeof part->magic);
    (first_ != nullptr ? last_->next : first_) = part;
    last_ = part;
    catalog_size_ += size;
    return {pages + sizeof *part, size - sizeof *part};
  }

  // A forked child would share the catalog, which the parent goes on changing. So it gets a copy.

  TRACELET_DETAIL_COLD void before_fork() noexcept {
    copy_ = is_mapped_ ? platform::take_pages(catalog_size_, false) : nullptr;
    std::byte* to = copy_;
    for (catalog_header* part = first_; part != nullptr && to != nullptr; part = part->next) {
      // Other threads go on writing their blocks, which the child will not read.
      platform::copy_unchecked(to, part, part->size);
      to += part->size;
    }
  }
  void in_parent() noexcept {
    if (copy_ != nullptr) platform::give_back_pages(copy_, catalog_size_);
  }
  /// False if there was no memory for the copy.
  TRACELET_DETAIL_COLD bool in_child() noexcept {
    if (is_mapped_ && copy_ == nullptr) return false;
    for (catalog_header* part = first_; part != nullptr && copy_ != nullptr; part = part->next) {
      if (!platform::move_pages(copy_, part, reinterpret_cast<catalog_header*>(copy_)->size))
        return false;
      copy_ += part->size;
    }
    is_mapped_ = false;
    forget();
    return true;
  }

  /// What is mapped stays so.
  TRACELET_DETAIL_COLD void forget() noexcept {
    file_.close();
    path = {};
    size_ = 0;
  }

 private:
  static std::size_t last_part_of(platform::mapped_file::file_system disk) noexcept {
    return disk.size < 4096 * mebibyte ? disk.size / 16 : 256 * mebibyte;
  }

  TRACELET_DETAIL_COLD bool is_usable() noexcept {
    return file_.is_still_ours() || (is_open() && file_.reopen(path.c_str(), 0) == 0);
  }

  platform::mapped_file file_;
  catalog_header *first_ = nullptr, *last_ = nullptr;
  std::byte* copy_ = nullptr;
  std::size_t catalog_size_ = 0;
  std::uint64_t size_ = 0;
  bool is_in_memory_ = false, is_mapped_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
