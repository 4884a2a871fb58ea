#pragma once

#include <bit>
#include <map>
#include <set>
#include <tracelet/chunks/snapshot.hpp>
#include <tuple>
#include "analysis/import/memory/mapped_image.hpp"

namespace tracelet::analysis {

/// Finds the chunks of a journal, which its program may still be writing. Those in use are copied.
/// Those of the log are read when they are needed, so memory does not grow with the journal.
class mapped_chunks final : public segment_source {
 public:
  struct found_chunk {
    std::uint64_t thread, events_before;
    segment records;
    bool is_whole;               // its thread has moved on
    std::uint64_t position = 0;  // in the log, or 0
    std::uint64_t length = 0, ticks = 0;
    std::vector<std::byte> bytes = {};
  };

  /// Chunks of the log that end before `from_ns` may be left out. Leaves the catalog in `image`.
  mapped_chunks(mapped_image& image, std::int64_t from_ns) : image_(&image) {
    std::uint64_t const first_end = image.header().log_end;
    find_extents();
    image.read_catalog(catalog_);
    image.for_each_thread(
        [&](thread_block const& block, std::uint64_t offset) { blocks_[block.serial] = offset; });
    for (std::uint64_t const offset : in_use_) copy_chunk(offset);
    // Only now, since a chunk is in the log before it is reused.
    if (!image.is_flat()) read_log(from_ns, first_end);
    // Again, so that it knows every site that the chunks name.
    read_whole_catalog();
    std::sort(all_.begin(), all_.end(), [](found_chunk const& a, found_chunk const& b) {
      return std::tie(a.thread, a.records.index, b.position) <
             std::tie(b.thread, b.records.index, a.position);
    });
    auto const is_same = [](found_chunk const& a, found_chunk const& b) {
      return a.thread == b.thread && a.records.index == b.records.index;
    };
    all_.erase(std::unique(all_.begin(), all_.end(), is_same), all_.end());
  }

  /// A thread's chunks, in order. A second call finds none, so that a damaged catalog cannot have
  /// them read again and again.
  std::span<found_chunk const> take_chunks_of(std::uint64_t serial) {
    if (!taken_.insert(serial).second) return {};
    auto next = std::partition_point(all_.begin(), all_.end(),
                                     [&](found_chunk const& c) { return c.thread < serial; });
    // There is a hole only if the program reused chunks while they were read, or could not log one.
    std::span<found_chunk const> longest;
    for (auto first = next; next != all_.end() && next->thread == serial; ++next) {
      if (next != first &&
          (next[-1].records.index + 1 != next->records.index || !next[-1].is_whole)) {
        next[-1].position != 0 ? void(image_->damaged = true) : void(first = next);
      }
      if (std::span<found_chunk const> const run(first, next + 1); run.size() >= longest.size())
        longest = run;
    }
    return longest;
  }

  /// The header is read after the records: if it is the same, the extent was not reused.
  bool read(segment const& s, std::byte* to) noexcept override {
    logged_header after{};
    return image_->read_at(s.file_offset, to, s.size) &&
           image_->read_at(s.file_offset, &after, sizeof after) && after.tag == logged_tag &&
           after.index == s.index && after.size == s.size && after.position < log_end_;
  }

 private:
  static constexpr std::uint64_t copy_limit = 256 * mebibyte;

  void find_extents() {
    catalog_header const& first = image_->header();
    catalog_ = {{0, first.address, first.size}};
    in_use_.clear();
    logs_.clear();
    std::uint64_t const end = image_->file_size();
    if (!image_->is_flat()) {
      for (std::uint64_t at = std::min(first.size, end); at < end;)
        at += std::min(look_at(at), end - at);
      return;
    }
    for (std::uint64_t i = 0, at = first.size; i < image_->flat_chunk_count();
         ++i, at += image_->flat_chunk_size()) {
      if (at >= end) return void(image_->damaged = true);
      in_use_.push_back(at);
    }
  }

  /// Returns how far the next thing lies. What is none of ours is room that is not yet used.
  std::uint64_t look_at(std::uint64_t offset) {
    std::uint64_t const to_next_unit = extent_unit - offset % extent_unit;
    chunk start{};
    if (!image_->read_at(offset, &start, sizeof start)) return to_next_unit;
    auto const is_extent = [&](std::uint64_t size) {
      return size != 0 && size % extent_unit == 0 && offset % extent_unit == 0;
    };
    if (auto const part = get_raw<catalog_header>(&start);
        std::string_view(part.magic, sizeof part.magic) == mapped_magic && is_extent(part.size)) {
      catalog_.push_back({offset, part.address, part.size});
      return part.size;
    }
    if (start.address == logged_tag && is_extent(start.size)) {
      logs_.push_back(offset);
      return start.size;
    }
    if (start.size < 256 || start.size > chunk_size_limit || !std::has_single_bit(start.size))
      return to_next_unit;
    in_use_.push_back(offset);
    return start.size;
  }

  /// A running program may add an extent at any moment, and link an entry in it.
  void read_whole_catalog() {
    for (int tries = 0; tries < 8; ++tries) {
      image_->read_catalog(catalog_);
      if (image_->is_flat()) return;
      std::size_t const known = catalog_.size();
      image_->read_header();
      find_extents();
      if (catalog_.size() == known) return;
    }
  }

  /// The header is read before and after the records: if it is the same, the chunk was not reused.
  void copy_chunk(std::uint64_t offset) {
    chunk before{};
    if (!image_->read_at(offset, &before, sizeof before)) return void(image_->damaged = true);
    if (before.sequence == 0) return;
    std::uint32_t size = before.sealed;
    chunk after{};
    if (size == 0) {
      auto const owner = blocks_.find(before.thread);
      std::uint32_t position = 0;
      if (owner == blocks_.end() || !image_->read_at(owner->second, &position, sizeof position))
        return;
      size = position - (image_->is_flat()
                             ? static_cast<std::uint32_t>(image_->header().address + offset)
                             : before.address);
      // The thread may just have moved on, and then it has sealed this chunk.
      if (image_->read_at(offset, &after, sizeof after) && after.sealed != 0) size = after.sealed;
    }
    bool const is_sane = (!image_->is_flat() || before.size == image_->flat_chunk_size()) &&
                         before.size <= chunk_size_limit && size <= before.size &&
                         before.carried >= sizeof(chunk) && before.carried <= size;
    auto const present = static_cast<std::uint32_t>(
        is_sane ? std::min<std::uint64_t>(size, image_->file_size() - offset) : 0);
    std::vector<std::byte> bytes(present);
    bool const was_read = is_sane && image_->read_at(offset, bytes.data(), bytes.size());
    if (!image_->read_at(offset, &after, sizeof after) || after.sequence != before.sequence) return;
    image_->damaged = image_->damaged || !was_read || present < size;
    if (!was_read || present < before.carried) return;
    all_.push_back({before.thread,
                    before.events_before,
                    {bytes.data(), before.index, before.carried, present},
                    after.sealed == present,
                    0,
                    0,
                    0,
                    std::move(bytes)});
  }

  void read_log(std::int64_t from_ns, std::uint64_t first_end) {
    image_->read_header();
    log_end_ = image_->header().log_end;
    find_extents();
    std::vector<found_chunk> logged;
    for (std::uint64_t const offset : logs_) list_extent(offset, logged);
    image_->read_header();
    std::uint64_t const start = std::min<std::uint64_t>(image_->header().log_start, log_end_);
    std::erase_if(logged, [&](found_chunk const& c) { return c.position < start; });
    std::sort(logged.begin(), logged.end(),
              [](found_chunk const& a, found_chunk const& b) { return a.position > b.position; });
    std::uint64_t bytes = 0;
    for (found_chunk const& c : logged) bytes += c.length;
    image_->damaged = image_->damaged || bytes != log_end_ - start;

    // A flight recorder would overwrite them faster than they are decoded.
    bool const is_copied = start > 1 && image_->header().log_end != first_end;
    snapshot::time_scale const to_ns{image_->root().origin_ticks,
                                     std::bit_cast<double>(image_->root().ns_per_tick)};
    for (found_chunk& c : logged) {
      if (is_copied && log_end_ - c.position <= copy_limit) {
        c.bytes.resize(c.records.size);
        if (!read(c.records, c.bytes.data())) break;
        c.records.data = c.bytes.data();
      }
      bool const is_early = to_ns(c.ticks) < from_ns;
      all_.push_back(std::move(c));
      if (is_early) break;  // only now, since it may have the very last event
    }
  }

  /// What follows the last chunk is left from earlier ones.
  void list_extent(std::uint64_t start, std::vector<found_chunk>& into) {
    logged_header h{};
    for (std::uint64_t used = 0, next = 0; image_->read_at(start + used, &h, sizeof h);
         used += h.length) {
      if (h.tag != logged_tag || (used != 0 && h.position != next) || h.position >= log_end_ ||
          h.position == 0 || h.length > chunk_size_limit || h.size > h.length ||
          used + h.length > h.extent_size || h.carried < sizeof h || h.carried > h.size ||
          start + used + h.size > image_->file_size())
        return;
      into.push_back({h.thread,
                      h.events_before,
                      {nullptr, h.index, h.carried, h.size, start + used},
                      true,
                      h.position,
                      h.length,
                      h.ticks});
      next = h.position + h.length;
      if (used + h.length == h.extent_size) return;
    }
  }

  mapped_image* image_;
  std::vector<mapped_image::catalog_extent> catalog_;
  std::vector<std::uint64_t> in_use_, logs_;       // offsets
  std::map<std::uint64_t, std::uint64_t> blocks_;  // their offsets, by serial number
  std::vector<found_chunk> all_;
  std::set<std::uint64_t> taken_;
  std::uint64_t log_end_ = 0;
};

}  // namespace tracelet::analysis
