#pragma once

#include <tracelet/storage/basic.hpp>
#include <tracelet/storage/keep.hpp>
#include <tracelet/storage/memory.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage {

/// A journal with a fixed limit, whose room is reserved at the start. All of it is mapped, as a
/// ring, so that nothing is copied.
template <std::size_t Bytes = 16 * detail::mebibyte>
struct mapped : basic<memory::file<Bytes>, keep::newest> {};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
