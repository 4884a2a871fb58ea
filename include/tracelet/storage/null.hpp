#pragma once

#include <tracelet/storage/concept.hpp>

namespace tracelet::inline TRACELET_ABI::storage {

/// Makes the tracer compile to nothing.
struct null {
  static std::span<std::byte> acquire(std::size_t /*size*/) noexcept { return {}; }
  static void release(std::span<std::byte> /*chunk*/) noexcept {}
};

}
