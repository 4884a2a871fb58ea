#pragma once

#include <tracelet/storage/pool.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage {

/// A ring in a file that outlives the process. The file is named as the output with ".tracelet"
/// appended, and is removed after a complete final write.
template <std::size_t Bytes = 16 * detail::mebibyte>
struct mapped : detail::sized_pool<Bytes, detail::reuse::when_oldest, false, true> {};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
