#pragma once

#include <tracelet/storage/pool.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

/// What a thread does when it records faster than the file is written.
enum class when_full { drop, wait };

namespace storage {

using tracelet::when_full;

/// Bounded memory, which a background thread writes out as the program runs.
template <std::size_t Bytes = 16 * detail::mebibyte, when_full Full = when_full::drop>
struct streaming : detail::sized_pool<Bytes, detail::reuse::when_written, Full == when_full::wait> {
};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
