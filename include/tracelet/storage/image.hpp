#pragma once

#include <tracelet/record/image/image_layout.hpp>
#include <tracelet/storage/keep.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage {

/// Keeps the newest events in one static array, whose bytes are a trace at any moment. It needs no
/// heap, thread or file, and no output. `NameBytes` of it describe the sites.
template <std::size_t Bytes,
          std::size_t NameBytes = (Bytes < 4 * detail::mebibyte ? Bytes / 4 : detail::mebibyte)>
struct image {
  static_assert(Bytes >= 1024 && Bytes <= detail::image_limit,
                "tracelet: an image has from 1024 bytes to 64 MiB");
  // No site takes less than 8 bytes, so the second bound keeps their ids in range.
  static_assert(
      NameBytes + 768 <= Bytes && NameBytes <= 2 * detail::mebibyte,
      "tracelet: an image's names take at most 2 MiB, and leave at least 768 of its bytes");

  using keep_type = keep::newest;
  static constexpr detail::storage_plan plan{.image_size = Bytes, .image_names = NameBytes};
};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
