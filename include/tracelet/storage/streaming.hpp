#pragma once

#include <tracelet/storage/basic.hpp>
#include <tracelet/storage/keep.hpp>
#include <tracelet/storage/memory.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage {

/// Bounded memory, which a background thread writes out as the program runs.
template <std::size_t Bytes = 16 * detail::mebibyte, when_full Full = when_full::drop>
struct streaming : basic<memory::pages<Bytes>, keep::draining<Full>> {};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
