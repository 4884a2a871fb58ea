#pragma once

#include <cstdint>
#include <cstring>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/record/name.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Run-time sites by the address of a caller's text, which saves a search of the `site_table`. An
/// entry is only a guess: addresses share entries, and a caller may put other text in its buffer.
/// Sites are never freed, so an old guess is safe to read.
template <unsigned Bits>
class site_guesses {
 public:
  TRACELET_DETAIL_INLINE runtime_site*& at(char const* address) noexcept {
    return entries_[std::uint64_t{reinterpret_cast<std::uintptr_t>(address)} * spread >>
                    (64U - Bits)];
  }

 private:
  static constexpr std::uint64_t spread = 0x9E3779B97F4A7C15;  // carries low bits to the top

  runtime_site* entries_[std::size_t{1} << Bits]{};
};

/// The sites of one kind and schema, by a text of theirs: a category or a key.
class text_cache {
 public:
  /// `text_of(site)` gives a site's text, with a null character behind it. `search(text)` gives
  /// the site if the guess is wrong.
  TRACELET_DETAIL_INLINE runtime_site* find(char const* text, auto text_of, auto search) noexcept {
    if (text == nullptr) text = "";
    runtime_site*& entry = guesses_.at(text);
    runtime_site* const guess = platform::load_acquire(entry);
    if (TRACELET_DETAIL_LIKELY(guess != nullptr && std::strcmp(text, text_of(*guess)) == 0))
      return guess;
    return replace(entry, text, search);
  }

 private:
  TRACELET_DETAIL_NOINLINE static runtime_site* replace(runtime_site*& entry, char const* text,
                                                        auto search) noexcept {
    runtime_site* const found = search(text);
    // A text that was cut never matches, and its threads should not fight over the entry.
    if (found != nullptr && found != platform::load_relaxed(entry))
      platform::store_release(entry, found);
    return found;
  }

  site_guesses<7> guesses_;
};

/// The interned names of `Trace`, by the address of their own text.
template <class Trace>
class name_cache {
 public:
  /// Null for any other address.
  TRACELET_DETAIL_INLINE runtime_site* find(char const* address) noexcept {
    runtime_site*& entry = guesses_.at(address);
    runtime_site* const guess = platform::load_acquire(entry);
    if (guess != nullptr && guess->key.schema.data() == address) return guess;
    runtime_site* const found = Trace::template request<&services::find_name_at>(address);
    // The first name keeps an entry. To search costs less than to write what threads share.
    if (found != nullptr && guess == nullptr) platform::store_release(entry, found);
    return found;
  }

 private:
  site_guesses<10> guesses_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
