#pragma once

#include <tracelet/record/image/image_layout.hpp>
#include "analysis/base/notes.hpp"

namespace tracelet::analysis {

/// Whether a header is one that a program could have written, so that a dump's other bytes do not
/// pass for one.
inline bool is_sound(image_header const& header) noexcept {
  return header.version >= 1 && header.version <= image_version && header.size <= image_limit &&
         header.chunk_size >= 128 && header.chunk_size % 8 == 0 &&
         header.names_end >= sizeof header && header.names_end <= header.chunks_offset &&
         header.chunks_offset < header.size &&
         (header.size - header.chunks_offset) % header.chunk_size < 8 &&
         header.ticks_per_second >= 1e-3 && header.ticks_per_second <= 1e15;
}

/// The chunks of an image that follow each other without a gap, oldest first.
class image_chunks {
 public:
  struct chunk_view {
    image_chunk head;
    std::string_view bytes;  // from the chunk's start to the end of its records, or of the image
  };

  /// `image` may have been cut short, or copied while its program went on.
  image_chunks(std::string_view image, image_header const& header) {
    std::vector<chunk_view> all;
    for (std::size_t at = header.chunks_offset; at + header.chunk_size <= header.size;
         at += header.chunk_size) {
      all.push_back(
          view(image.substr(std::min(at, image.size()), header.chunk_size), header.chunk_size));
    }
    auto const follows = [&](std::size_t i) {
      chunk_view const& before = all[(i + all.size() - 1) % all.size()];
      image_chunk const& head = all[i % all.size()].head;
      return before.head.sequence != 0 && head.sequence == sequence_after(before.head.sequence) &&
             head.previous_used == before.bytes.size();
    };
    std::size_t most = 0;
    for (std::size_t first = 0; first < all.size(); ++first) {
      if (all[first].head.sequence == 0 || follows(first)) continue;
      is_torn = is_torn || !run.empty();
      std::vector<chunk_view> found;
      std::size_t size = 0;
      for (std::size_t i = first; i == first || follows(i); ++i) {
        size += found.emplace_back(all[i % all.size()]).bytes.size();
      }
      if (size > most) run = std::move(found), most = size;
    }
  }

  /// The longest, if there are several.
  std::vector<chunk_view> run;
  bool is_torn = false;

 private:
  /// Its sequence is 0 if there is nothing to read.
  chunk_view view(std::string_view bytes, std::size_t chunk_size) noexcept {
    if (bytes.size() < sizeof(image_chunk)) return {};
    auto const head = get_raw<image_chunk>(bytes.data());
    // The program was stopped before the chunk was whole, which loses nothing.
    if (head.sequence == 0) return {};
    bool const was_overtaken = bytes.size() == chunk_size &&
                               get_raw<std::uint32_t>(&bytes[chunk_size - 4]) != head.sequence;
    if (was_overtaken || head.carried < sizeof head || head.carried > head.used ||
        head.used > chunk_size) {
      is_torn = true;
      return {};
    }
    return {head, bytes.substr(0, head.used)};
  }
};

}  // namespace tracelet::analysis
