#pragma once

#include <tracelet/storage/pool.hpp>

namespace tracelet::inline TRACELET_ABI::storage {

/// Keeps no events: each full chunk is folded into statistics per name, and reused.
template <std::size_t Bytes = 16 * detail::mebibyte>
struct totals : detail::sized_pool<Bytes, detail::reuse::when_totalled, true> {};

}
