#pragma once

#include <tracelet/storage/basic.hpp>
#include <tracelet/storage/keep.hpp>
#include <tracelet/storage/memory.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage {

/// Keeps no events: each full chunk is folded into statistics per name, and reused.
template <std::size_t Bytes = 16 * detail::mebibyte>
struct totals : basic<memory::pages<Bytes>, keep::totals> {};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
