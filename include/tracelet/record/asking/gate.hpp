#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/record/layout.hpp>

// How sites remember what the run-time filter said. A change of the filter cannot tell them, since
// one may be in a plugin that is gone. So each trace has a gate, which is 0 while recording is off
// and otherwise rises with each change, and a verdict is a word that lies near the gate it was
// given under:
//
//   above the gate    nothing passes, which is so for every word while the gate is 0
//   the gate          everything passes
//   1 to 4 below      a category whose run-time names must each be ranked (`category_needs`)
//   further below     out of date

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::uint32_t unjudged = 1;
inline constexpr std::uint32_t gate_step = 8;
inline constexpr std::uint32_t unopened_gate = gate_step;  // no verdict is given under it
/// The gate never wraps. Once it is here, no verdict is kept.
inline constexpr std::uint32_t last_gate = 0U - gate_step;

/// The verdict is read first. Otherwise it might be of a later gate, and seem to lie above.
TRACELET_DETAIL_INLINE platform::order place_gate(std::uint32_t const& gate,
                                                  std::uint32_t const& verdict) noexcept {
  return platform::compare_relaxed(gate, platform::load_acquire(verdict));
}

/// What the patterns say of one text. A run-time name's word is the gate plus this.
enum text_rank : std::uint32_t { excluded_text, unmatched_text, included_text };

/// What a category leaves to each event. Its word is the gate, less one, less these.
enum category_needs : std::uint32_t { needs_inclusion = 1, needs_id_in_range = 2 };

/// The gate that a verdict was given under.
constexpr std::uint32_t gate_of(std::uint32_t verdict) noexcept {
  return (verdict + gate_step / 2) / gate_step * gate_step;
}

/// The two words that decide on an event with a run-time name.
struct verdicts {
  std::uint32_t category = unjudged, name = unjudged;

  constexpr std::uint32_t needs(std::uint32_t gate) const noexcept { return gate - 1 - category; }
  constexpr bool knows_needs(std::uint32_t gate) const noexcept {
    return needs(gate) <= (needs_inclusion | needs_id_in_range);
  }
  constexpr bool knows_name(std::uint32_t gate) const noexcept {
    return name - gate <= included_text;
  }
  constexpr bool name_passes(std::uint32_t gate) const noexcept {
    return name - gate > (needs(gate) & needs_inclusion);
  }
};

/// The ranks of names that are given as text. An entry is a hash of the text and the gate, XOR the
/// rank, so that one atomic word says both whose it is and whether it still holds. A name takes
/// another's rank only if 62 bits of their hashes agree.
class rank_cache {
 public:
  TRACELET_DETAIL_INLINE static std::uint64_t hash(std::string_view text,
                                                   std::uint32_t gate) noexcept {
    char const* const at = text.data();
    std::size_t const size = text.size();
    std::uint64_t const seed = gate * 0x9E3779B97F4A7C15 ^ size * 0xD6E8FEB86659FD93;
    if (size >= 8) {
      std::uint64_t sum = seed;
      for (std::size_t i = 0; i < size - 8; i += 8)
        sum = stir(sum ^ get_raw<std::uint64_t>(at + i));
      return stir(sum ^ get_raw<std::uint64_t>(at + size - 8));
    }
    if (size >= 4) {
      std::uint64_t const last = get_raw<std::uint32_t>(at + size - 4);
      return stir(seed ^ (last << 32U | get_raw<std::uint32_t>(at)));
    }
    std::uint64_t bytes = 0;
    for (char const c : text) bytes = bytes << 8U | static_cast<unsigned char>(c);
    return stir(seed ^ bytes);
  }

  /// The name's word.
  TRACELET_DETAIL_INLINE std::uint32_t find(std::uint64_t hash, std::uint32_t gate) const noexcept {
    std::uint64_t const rank = platform::load_relaxed(entries_[hash >> shift]) ^ hash;
    return rank <= included_text ? gate + static_cast<std::uint32_t>(rank) : unjudged;
  }
  void keep(std::uint64_t hash, std::uint32_t rank) noexcept {
    platform::store_relaxed(entries_[hash >> shift], hash ^ rank);
  }

 private:
  static constexpr unsigned shift = 52;

  TRACELET_DETAIL_INLINE static std::uint64_t stir(std::uint64_t bits) noexcept {
    bits *= 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 32U) * 0x94D049BB133111EB;
    return bits ^ bits >> 29U;
  }

  platform::shared_u64 entries_[std::size_t{1} << (64 - shift)]{};
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
