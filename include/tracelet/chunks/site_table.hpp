#pragma once

#include <tracelet/base/varint.hpp>
#include <tracelet/chunks/catalog.hpp>
#include <tracelet/chunks/hash_tree.hpp>
#include <tracelet/record/name.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Finds the sites that were made at run time. Each is a node of a tree that branches on two bits
/// of a hash at each level. Nodes are only ever added, so a search needs no lock.
class site_table {
 public:
  runtime_site* find(site_view const& key) noexcept {
    return platform::load_acquire(*link_for(key));
  }

  /// The name whose own text starts at `address`, or null.
  runtime_site* find_name_at(char const* address) noexcept {
    return platform::load_acquire(*link_for(address));
  }

  /// Null if there is no room, or if it `is_limited` and past the limit. The caller holds the
  /// trace buffer's lock.
  runtime_site* add(site_view const& key, bool is_limited, catalog& entries,
                    std::uint32_t const* gate) noexcept {
    runtime_site** const link = link_for(key);
    if (*link != nullptr) return *link;
    // Names are counted apart and stop sooner, so that a flood of them leaves room for the rest.
    std::size_t& count = holds_name(key) ? names_ : others_;
    bool const is_scarce = entries.has_less_than_one_in(holds_name(key) ? 2 : 4);
    if (is_limited && (count >= runtime_site_limit || is_scarce)) return nullptr;

    auto* const site = entries.make<runtime_site>();
    site_entry* const entry = site != nullptr ? describe(key, entries) : nullptr;
    if (entry == nullptr) return nullptr;
    count += is_limited ? 1 : 0;
    site->words.head = head_of(entry->id, 0);
    site->gate = gate;
    site->key = view_entry(*entry);
    if (key.kind == site_kind::name) {
      platform::store_release(*link_for(site->key.schema.data()), site);
    }
    platform::store_release(*link, site);
    return site;
  }

  static constexpr bool holds_name(site_view const& key) noexcept {
    return key.kind == site_kind::name || key.kind == site_kind::async_begin;
  }

 private:
  using children = runtime_site* (runtime_site::*)[4];

  /// The link that holds the match, or else the empty one where it belongs.
  template <class Match>
  static runtime_site** descend(runtime_site** link, children below, std::uint64_t hash,
                                Match const& matches) noexcept {
    for (runtime_site* site = nullptr;
         (site = platform::load_acquire(*link)) != nullptr && !matches(*site); hash <<= 2U) {
      link = &(site->*below)[hash >> 62U];
    }
    return link;
  }

  runtime_site** link_for(site_view const& key) noexcept {
    std::uint64_t hash =
        hash_text(key.name, std::uint64_t{key.line} << 8U | static_cast<unsigned char>(key.kind));
    hash = hash_text(key.schema, hash_text(key.category, hash)) * golden_ratio;
    return descend(&by_key_, &runtime_site::by_key, hash, [&](runtime_site const& site) {
      site_view const& own = site.key;
      return own.kind == key.kind && own.line == key.line && own.schema == key.schema &&
             own.category == key.category && own.name == key.name && own.file == key.file;
    });
  }

  runtime_site** link_for(char const* address) noexcept {
    return descend(&by_address_, &runtime_site::by_address,
                   std::uint64_t{reinterpret_cast<std::uintptr_t>(address)} * golden_ratio,
                   [&](runtime_site const& site) { return site.key.schema.data() == address; });
  }

  static site_entry* describe(site_view const& key, catalog& entries) noexcept {
    char start[5] = {static_cast<char>(key.kind)};
    put_little_endian(start + 1, key.line, 4);
    return entries.link_site(
        {{start, sizeof start}, key.name, null_character, key.category, null_character, key.schema},
        key.file);
  }

  runtime_site* by_key_ = nullptr;
  runtime_site* by_address_ = nullptr;
  std::size_t names_ = 0, others_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
