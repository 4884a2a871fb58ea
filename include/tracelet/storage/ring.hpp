#pragma once

#include <tracelet/storage/pool.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage {

/// Keeps the newest events, and counts those that it overwrites.
template <std::size_t Bytes = 16 * detail::mebibyte>
struct ring : detail::sized_pool<Bytes, detail::reuse::when_oldest> {};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
