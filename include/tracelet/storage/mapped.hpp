#pragma once

#include <tracelet/storage/basic.hpp>
#include <tracelet/storage/keep.hpp>
#include <tracelet/storage/memory.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage {

/// A ring in a file that outlives the process. The file is named as the output with ".tracelet"
/// appended, and is removed after a complete final write.
template <std::size_t Bytes = 16 * detail::mebibyte>
struct mapped : basic<memory::file<Bytes>, keep::newest> {};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
