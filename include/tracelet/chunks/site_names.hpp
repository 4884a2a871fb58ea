#pragma once

#include <cstdint>
#include <tracelet/base/buffer.hpp>
#include <tracelet/base/function_names.hpp>
#include <tracelet/base/text.hpp>
#include <tracelet/record/layout.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Tells apart the sites that have one name. A function's name gets as long as that takes, and any
/// other site gets a number for `event::site`.
class site_names {
 public:
  struct entry {
    char const* text;  // the name as the site holds it
    std::uint32_t size;
    std::uint32_t number;
    std::uint32_t older;  // the id of a site in the same bucket, or 0
    std::uint16_t hash;
    function_names::length length;

    TRACELET_DETAIL_INLINE function_names names() const noexcept {
      return function_names({text, size});
    }
  };

  explicit site_names(scratch& memory) noexcept : entries_(memory) {}

  /// Names the sites that are new. Events of the others may have been written, so those keep their
  /// names. Those that find no memory are taken out.
  TRACELET_DETAIL_COLD void update(buffer<site_view>& sites) noexcept {
    std::size_t const known = entries_.size();
    if (!entries_.cover(sites.size())) return sites.truncate(known);
    for (std::size_t at = known; at < sites.size(); ++at) add(sites.data(), at);
    for (std::size_t at = known; at < sites.size(); ++at)
      sites[at].name = entries_[at].names().name(entries_[at].length);
  }

  TRACELET_DETAIL_INLINE entry const& operator[](std::size_t at) const noexcept {
    return entries_[at];
  }

 private:
  TRACELET_DETAIL_INLINE void add(site_view const* sites, std::size_t at) noexcept {
    site_view const& site = sites[at];
    entry& own = entries_[at];
    own.text = site.name.data();
    own.size = static_cast<std::uint32_t>(site.name.size());
    if (site.line == 0 || site.name.empty()) return;
    own.hash = static_cast<std::uint16_t>(hash_text(own.names().name()) >> 24U);
    std::uint32_t& newest = buckets_[own.hash % std::size(buckets_)];
    own.older = newest;
    newest = static_cast<std::uint32_t>(at + 1);
    for (std::uint32_t id = own.older; id != 0; id = entries_[id - 1].older) {
      entry& other = entries_[id - 1];
      if (own.hash != other.hash || !agree(own, other, function_names::usual)) continue;
      if (other.names().is_function() && own.names().is_function() &&
          !agree(own, other, function_names::with_place)) {
        auto const needed = agree(own, other, function_names::with_parameters)
                                ? function_names::with_place
                                : function_names::with_parameters;
        if (own.length < needed) own.length = needed;
        if (other.length < needed) other.length = needed;
        continue;
      }
      if (number_of(site) == number_of(sites[id - 1])) continue;
      own.number = number_of(site);
      other.number = number_of(sites[id - 1]);
      if (!own.names().is_function()) return;  // the older ones have met each other
    }
  }

  TRACELET_DETAIL_COLD static bool agree(entry const& a, entry const& b,
                                         function_names::length length) noexcept {
    return is_same_text(a.names().name(length), b.names().name(length));
  }

  /// By its place, so that all processes of a run agree.
  TRACELET_DETAIL_COLD static std::uint32_t number_of(site_view const& site) noexcept {
    return static_cast<std::uint32_t>((hash_text(site.file) + site.line) % 999'983 + 1);
  }

  buffer<entry> entries_;  // by id, less one
  std::uint32_t buckets_[256]{};
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
