#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "analysis/base/utf8_locale.hpp"
#include "analysis/import/bytes/byte_source.hpp"

namespace tracelet::analysis {

/// A way of packing that libarchive undoes.
struct packing {
  std::string_view name;
  std::size_t magic_offset;
  std::string_view magic;
  int filter;                   // `ARCHIVE_FILTER_NONE` for an archive
  int (*add_format)(archive*);  // "raw" is a single file without a name
};

/// The files of an archive in turn, or the one of a compressed stream.
class archive_source final : public byte_source {
 public:
  struct entry {
    std::string name;
    bool has_data;  // unlike a link
  };

  archive_source(byte_source& packed, packing const& kind) : byte_source(&packed), kind_(&kind) {
    if (!archive_) throw std::bad_alloc();
    // One named filter. Left to itself, libarchive would undo any nesting, unseen by our limits.
    has_ended_ = !is_ok(kind.add_format(archive_.get())) ||
                 (kind.filter != ARCHIVE_FILTER_NONE &&
                  !is_ok(archive_read_append_filter(archive_.get(), kind.filter))) ||
                 !is_ok(archive_read_open(archive_.get(), this, nullptr, give_block, nullptr));
  }

  /// Moves to the next file, whose bytes these then are.
  std::optional<entry> next_file() {
    while (!block().empty()) advance();  // libarchive's own skipping would pass our limits
    utf8_locale const for_names;
    for (archive_entry* found = nullptr; !has_ended_;) {
      int const status = archive_read_next_header(archive_.get(), &found);
      // A warning is about a name or an owner.
      has_ended_ = status == ARCHIVE_EOF || (status != ARCHIVE_WARN && !is_ok(status));
      if (has_ended_ || archive_entry_filetype(found) == AE_IFDIR) continue;
      char const* const name = archive_entry_pathname(found);
      entry file{name != nullptr ? name : "", archive_entry_filetype(found) == AE_IFREG &&
                                                  archive_entry_hardlink(found) == nullptr};
      if (kind_->filter == ARCHIVE_FILTER_NONE) of_file_ = " of " + file.name;
      begin();
      return file;
    }
    return std::nullopt;
  }

 private:
  std::size_t fill(std::span<char> room) override {
    std::size_t filled = 0;
    // Not `archive_read_data` for all the room: at a cut, that would not say what it had read.
    while (filled < room.size() && !has_ended_) {
      la_ssize_t const size = archive_read_data(archive_.get(), &room[filled],
                                                std::min<std::size_t>(room.size() - filled, 4096));
      if (size == 0) break;
      has_ended_ = size < 0 && !is_ok(ARCHIVE_FATAL);
      if (size > 0) filled += static_cast<std::size_t>(size);
    }
    return filled;
  }

  /// False if the data is cut off. Throws if it is damaged.
  bool is_ok(int status) {
    if (thrown_) std::rethrow_exception(thrown_);
    if (status == ARCHIVE_OK) return true;
    if (!packed().block().empty()) {
      char const* const cause = archive_error_string(archive_.get());
      refuse_at<damaged_data>(offset(),
                              fmt::format("the {} data{} cannot be read: {}", kind_->name, of_file_,
                                          cause != nullptr ? trim(cause) : "it is damaged"));
    }
    mark_cut();
    return false;
  }

  /// No exception may pass through libarchive.
  static la_ssize_t give_block(archive* /*reader*/, void* source, void const** bytes) noexcept {
    auto& self = *static_cast<archive_source*>(source);
    try {
      if (std::exchange(self.has_begun_, true)) self.packed().advance();
    } catch (...) {
      self.thrown_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
    *bytes = self.packed().block().data();
    return std::ssize(self.packed().block());
  }

  packing const* kind_;
  std::string of_file_;  // for a message
  std::exception_ptr thrown_;
  bool has_begun_ = false, has_ended_ = false;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

}  // namespace tracelet::analysis
