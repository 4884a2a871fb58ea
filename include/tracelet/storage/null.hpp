#pragma once

#include <tracelet/storage/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage {

/// Makes the tracer compile to nothing.
struct null {
  static std::span<std::byte> acquire(std::size_t /*size*/) noexcept { return {}; }
  static void release(std::span<std::byte> /*chunk*/) noexcept {}
};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
