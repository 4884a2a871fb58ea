#pragma once

#include <tracelet/storage/basic.hpp>
#include <tracelet/storage/keep.hpp>
#include <tracelet/storage/memory.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage {

/// Takes memory as it is needed, up to `Bytes`. Keeps the oldest events and counts the rest.
template <std::size_t Bytes = detail::memory_limit>
struct growing : basic<memory::pages<Bytes>, keep::oldest> {};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
