#pragma once

#include <tracelet/storage/basic.hpp>
#include <tracelet/storage/keep.hpp>
#include <tracelet/storage/memory.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage {

/// Keeps the newest events, and counts those that it overwrites.
template <std::size_t Bytes = 16 * detail::mebibyte>
struct ring : basic<memory::pages<Bytes>, keep::newest> {};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
