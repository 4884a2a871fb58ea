#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/base/buffer.hpp>
#include <tracelet/format/digest.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A hash map in scratch memory, from a number and up to two texts to a number. A writer keeps its
/// memory bounded by clearing the table when it has grown too large.
class intern_table {
 public:
  explicit intern_table(scratch& memory) noexcept
      : entries_(memory), slots_(memory), text_(memory) {}

  /// The value under this key, 0 at first. The reference lasts until the next look-up.
  /// The two texts count as one, so where they can be split differently, `number` must say how.
  TRACELET_DETAIL_NOINLINE std::uint64_t& at(std::uint64_t number, std::string_view text = {},
                                             std::string_view more = {}) noexcept {
    digest key;
    key.add(number);
    if (!text.empty() || !more.empty()) key.add(text).add(more);
    auto const hash = static_cast<std::uint32_t>(key.value >> 32);
    if (entries_.size() * 2 >= slots_.size() && !grow()) return spare_ = 0;
    std::size_t const mask = slots_.size() - 1;
    for (std::size_t slot = first_slot(hash);; slot = (slot + 1) & mask) {
      if (slots_[slot] == 0) return insert(slots_[slot], {number, 0, hash, 0}, text, more);
      entry& found = entries_[slots_[slot] - 1];
      if (found.hash == hash && found.number == number && has_text(found, text, more)) {
        return found.value;
      }
    }
  }

  std::size_t size_bytes() const noexcept { return entries_.size() * sizeof(entry) + text_.size(); }

  void clear() noexcept {
    entries_.clear();
    slots_.clear();
    text_.clear();
  }

 private:
  struct entry {
    std::uint64_t number, value;
    std::uint32_t hash;
    std::uint32_t text_end;  // its text starts where that of the entry before it ends
  };

  // By the top bits, which spread consecutive numbers so evenly that they hardly ever collide.
  std::size_t first_slot(std::uint32_t hash) const noexcept {
    return static_cast<std::size_t>(std::uint64_t{hash} * slots_.size() >> 32);
  }

  bool has_text(entry const& e, std::string_view text, std::string_view more) const noexcept {
    std::size_t const from = &e == entries_.data() ? 0 : (&e)[-1].text_end;
    if (e.text_end - from != text.size() + more.size()) return false;
    if (e.text_end == from) return true;
    char const* const kept = text_.data() + from;
    return text == std::string_view(kept, text.size()) &&
           more == std::string_view(kept + text.size(), more.size());
  }

  TRACELET_DETAIL_COLD std::uint64_t& insert(std::uint32_t& slot, entry e, std::string_view text,
                                             std::string_view more) noexcept {
    std::size_t const from = text_.size();
    e.text_end = static_cast<std::uint32_t>(from + text.size() + more.size());
    if (!text_.append(text) || !text_.append(more) || !entries_.push(e)) {
      text_.truncate(from);
      return spare_ = 0;
    }
    slot = static_cast<std::uint32_t>(entries_.size());
    return entries_.back().value;
  }

  TRACELET_DETAIL_COLD bool grow() noexcept {
    std::size_t count = 32;
    while (count <= entries_.size() * 2) count *= 2;
    slots_.clear();
    if (!slots_.cover(count)) return false;
    for (std::uint32_t index = 0; index < entries_.size(); ++index) {
      std::size_t slot = first_slot(entries_[index].hash);
      while (slots_[slot] != 0) slot = (slot + 1) & (count - 1);
      slots_[slot] = index + 1;
    }
    return true;
  }

  buffer<entry> entries_;
  buffer<std::uint32_t> slots_;  // an index into entries_, plus one
  buffer<char> text_;
  std::uint64_t spare_ = 0;  // handed out when memory has run out
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
