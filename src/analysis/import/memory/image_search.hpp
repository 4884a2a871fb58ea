#pragma once

#include "analysis/import/bytes/byte_source.hpp"
#include "analysis/import/memory/image_reader.hpp"

namespace tracelet::analysis {

/// Finds the images in a file, such as a dump of a device's RAM or a capture of its serial port.
class image_search {
 public:
  /// It starts at the present block.
  explicit image_search(byte_source& source)
      : source_(&source), held_(source.block()), offset_(source.offset()) {}

  /// Where the first whole header in `bytes` starts, or `npos`.
  static std::size_t find_sound(std::string_view bytes, std::size_t at = 0) noexcept {
    for (; (at = bytes.find(image_magic, at)) != bytes.npos &&
           bytes.size() - at >= sizeof(image_header);
         ++at) {
      if (is_sound(get_raw<image_header>(&bytes[at]))) return at;
    }
    return bytes.npos;
  }

  /// Reads the first image. False if there is none.
  bool read(event_sink& sink, trace_notes& notes) {
    std::optional<image_header> header = find_header();
    if (!header) {
      if (odd_at_)
        refuse_at(
            *odd_at_,
            "an image starts here, but its header is cut or damaged, or needs a newer tracelet");
      return false;
    }
    // A send that was broken off may have been begun again.
    for (std::size_t restarts = 0;;) {
      while (held_.size() < header->size + sizeof(image_header) && take_block()) {
      }
      std::size_t const next = find_sound(held_, 1);
      if (next >= header->size) break;
      if (++restarts == restart_limit)
        refuse_at(offset_,
                  join({"more than ", decimal(restart_limit), " images in a row are cut short"}));
      if (notes.empty())
        notes.push_back(join(
            {"the image at byte ", decimal(offset_), " is cut short by another, which was read"}));
      skip(next);
      header = get_raw<image_header>(held_.data());
    }
    std::string const image = held_.substr(0, header->size);
    skip(image.size());
    read_image(image, sink, notes);
    if (find_header()) {
      notes.push_back(join({"another image starts at byte ", decimal(offset_),
                            "; only the first was read, so cut the file there to read that"}));
    }
    return true;
  }

 private:
  static constexpr std::size_t restart_limit = 100;

  bool take_block() {
    std::string_view const block = source_->advance();
    held_ += block;
    return !block.empty();
  }

  void skip(std::size_t count) {
    held_.erase(0, count);
    offset_ += count;
  }

  /// `held_` then starts with it.
  std::optional<image_header> find_header() {
    for (std::size_t at = 0;;) {
      at = held_.find(image_magic, at);
      if (at != std::string::npos && held_.size() - at >= sizeof(image_header)) {
        auto const header = get_raw<image_header>(&held_[at]);
        if (is_sound(header)) return skip(at), header;
        // A program's own copy of the magic number is followed by no small version.
        if (!odd_at_ && (offset_ + at == 0 || header.version - 1 < 255)) odd_at_ = offset_ + at;
        ++at;
        continue;
      }
      bool const starts_file = at == 0 && offset_ == 0;
      skip(std::min(at, held_.size() - std::min(held_.size(), image_magic.size() - 1)));
      at = 0;
      if (offset_ >= limits::dump_bytes || !take_block()) {
        if (starts_file) odd_at_ = 0;
        return std::nullopt;
      }
    }
  }

  byte_source* source_;
  std::string held_;
  std::uint64_t offset_;  // of `held_`
  std::optional<std::uint64_t> odd_at_;
};

}  // namespace tracelet::analysis
