#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/base/buffer.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Numbers the first names that it meets from 1, in bounded memory. All later ones are number 0.
class name_index {
 public:
  static constexpr std::uint32_t capacity = 4096;

  explicit name_index(scratch& memory) noexcept
      : memory_(&memory), names_(memory), slots_(memory), by_id_(memory) {}
  name_index(name_index const&) = delete;
  name_index& operator=(name_index const&) = delete;
  ~name_index() {
    for (owned_text const& name : names_) memory_->release(name.data);
  }

  /// `id` is an event's `name_id`, which saves hashing the name again.
  std::uint32_t find(std::string_view name, std::uint32_t id) noexcept {
    if (id == 0 || id >= cached_ids || !by_id_.cover(id + 1)) return search(name);
    if (by_id_[id] == 0) by_id_[id] = search(name);
    return by_id_[id];
  }

  /// Valid as long as the index.
  std::string_view name(std::uint32_t number) const noexcept {
    if (number == 0) return "(other)";
    return {names_[number - 1].data, names_[number - 1].size};
  }

 private:
  static constexpr std::uint32_t slot_count = 2 * capacity;
  static constexpr std::uint32_t cached_ids = 1U << 16U;

  struct owned_text {
    char* data;
    std::size_t size;
  };

  TRACELET_DETAIL_NOINLINE std::uint32_t search(std::string_view text) noexcept {
    if (!slots_.cover(slot_count)) return 0;
    std::uint32_t hash = 2166136261U;  // FNV-1a
    for (char const c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    for (std::uint32_t at = hash % slot_count;; at = (at + 1) % slot_count) {
      if (slots_[at] == 0) return slots_[at] = add(text);
      if (name(slots_[at]) == text) return slots_[at];
    }
  }

  TRACELET_DETAIL_COLD std::uint32_t add(std::string_view text) noexcept {
    if (names_.size() == capacity) return 0;
    auto* const copy = static_cast<char*>(memory_->resize(nullptr, 0, text.size() + 1));
    if (copy == nullptr || !names_.push({copy, text.size()})) {
      memory_->release(copy);
      return 0;
    }
    text.copy(copy, text.size());
    return static_cast<std::uint32_t>(names_.size());
  }

  scratch* memory_;
  buffer<owned_text> names_;
  buffer<std::uint32_t> slots_;
  buffer<std::uint32_t> by_id_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
