#pragma once

#include <tracelet/storage/pool.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage {

/// Keeps no events: each full chunk is folded into statistics per name, and reused.
template <std::size_t Bytes = 16 * detail::mebibyte>
struct totals : detail::sized_pool<Bytes, detail::reuse::when_totalled, true> {};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
