#pragma once

#include <cstdint>
#include <tracelet/base/compiler.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;  // spreads low bits upwards

/// A node of a tree that branches on the bits of its keys, which are hashes. It needs no balancing
/// and no table that must grow, so its nodes may lie anywhere.
struct hash_node {
  std::uint64_t hash;
  hash_node* below[2];
};

/// The link that holds the node with this hash, or else the empty one where it belongs.
TRACELET_DETAIL_COLD inline hash_node*& find_link(hash_node*& root, std::uint64_t hash) noexcept {
  hash_node** link = &root;
  for (std::uint64_t path = hash * golden_ratio; *link != nullptr && (*link)->hash != hash;
       path <<= 1U) {
    link = &(*link)->below[path >> 63U];
  }
  return *link;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
