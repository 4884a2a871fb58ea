#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <tracelet/base/buffer.hpp>
#include <tracelet/base/text_arena.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Numbers distinct keys from 0, and keeps a copy and a value for each. A key is a tag and up to
/// two texts. These count as one, so where they can be split differently, the tag must say how.
///
/// Not `std::unordered_map`, which needs the heap and is slow to compile.
class intern_table {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  explicit intern_table(scratch& memory) noexcept
      : entries_(memory), slots_(memory), texts_(memory) {}

  /// The key's number. A new key is added, unless that takes the table past `limit` keys or memory
  /// runs out: then it is `none`.
  TRACELET_DETAIL_NOINLINE std::uint32_t intern(std::uint64_t tag, std::string_view text,
                                                std::string_view more = {},
                                                std::size_t limit = none) noexcept {
    if (entries_.size() * 2 >= slots_.size() && !grow()) return none;
    auto const hash = static_cast<std::uint32_t>(mix(mix(mix(0, tag), text), more) >> 32);
    std::size_t slot = first_slot(hash);
    for (; slots_[slot] != 0; slot = next_slot(slot)) {
      entry const& known = entries_[slots_[slot] - 1];
      if (known.hash == hash && known.tag == tag && known.has_text(text, more)) {
        return slots_[slot] - 1;
      }
    }
    if (entries_.size() >= limit || !add(tag, hash, text, more)) return none;
    slots_[slot] = size();
    return size() - 1;
  }

  /// The key's value, 0 at first. The reference lasts until the next look-up.
  TRACELET_DETAIL_NOINLINE std::uint64_t& at(std::uint64_t tag, std::string_view text = {},
                                             std::string_view more = {}) noexcept {
    std::uint32_t const number = intern(tag, text, more);
    spare_ = 0;
    return number != none ? entries_[number].value : spare_;
  }

  /// Valid until `clear`, however the table grows.
  std::string_view text(std::uint32_t number) const noexcept {
    return {entries_[number].text, entries_[number].text_size};
  }

  std::uint32_t size() const noexcept { return static_cast<std::uint32_t>(entries_.size()); }

  /// About the bytes in use. A writer clears its table by this, so its output depends on it.
  std::size_t weight() const noexcept { return weight_; }

  void clear() noexcept {
    entries_.clear();
    slots_.clear();
    texts_.clear();
    weight_ = 0;
  }

 private:
  static constexpr std::size_t entry_weight = 24;

  struct entry {
    std::uint64_t tag, value;
    char const* text;
    std::uint32_t text_size, hash;

    bool has_text(std::string_view first, std::string_view second) const noexcept {
      return text_size == first.size() + second.size() &&
             first == std::string_view(text, first.size()) &&
             second == std::string_view(text + first.size(), second.size());
    }
  };

  static std::uint64_t mix(std::uint64_t hash, std::uint64_t word) noexcept {
    return ((hash ^ hash >> 32) + word + 1) * 0x9E3779B97F4A7C15;
  }

  static std::uint64_t mix(std::uint64_t hash, std::string_view text) noexcept {
    if (text.empty()) return hash;
    std::uint64_t word = 0;
    for (; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
      std::memcpy(&word, text.data(), sizeof word);
      hash = mix(hash, word);
    }
    for (char const c : text) word = word << 8 | static_cast<unsigned char>(c);
    return mix(hash, word);
  }

  // By the top bits, which spread consecutive tags so evenly that they hardly ever collide.
  std::size_t first_slot(std::uint32_t hash) const noexcept {
    return static_cast<std::size_t>(std::uint64_t{hash} * slots_.size() >> 32);
  }
  std::size_t next_slot(std::size_t slot) const noexcept {
    return (slot + 1) & (slots_.size() - 1);
  }

  TRACELET_DETAIL_COLD bool add(std::uint64_t tag, std::uint32_t hash, std::string_view text,
                                std::string_view more) noexcept {
    std::size_t const size = text.size() + more.size();
    entry* const added = texts_.reserve(size) ? entries_.extend(1) : nullptr;
    if (added == nullptr) return false;
    texts_.put(text);
    texts_.put(more);
    *added = {tag, 0, texts_.finish().data(), static_cast<std::uint32_t>(size), hash};
    weight_ += entry_weight + size;
    return true;
  }

  TRACELET_DETAIL_COLD bool grow() noexcept {
    std::size_t count = 32;
    while (count <= entries_.size() * 2) count *= 2;
    slots_.clear();
    if (!slots_.cover(count)) return false;
    for (std::uint32_t number = 0; number < size(); ++number) {
      std::size_t slot = first_slot(entries_[number].hash);
      while (slots_[slot] != 0) slot = next_slot(slot);
      slots_[slot] = number + 1;
    }
    return true;
  }

  buffer<entry> entries_;
  buffer<std::uint32_t> slots_;  // an entry's number plus one, or 0
  text_arena texts_;
  std::size_t weight_ = 0;
  std::uint64_t spare_ = 0;  // handed out when memory has run out
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
