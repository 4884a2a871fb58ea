#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/record/factories.hpp>
#include <tracelet/record/trace_state.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::size_t runtime_site_limit = 65'536;

/// A site that was made at run time, for a call from C or for an interned name. It lies in the
/// catalog, and only its words change.
struct runtime_site {
  site_words words;
  std::uint32_t const* gate;  // tells which trace it belongs to
  site_view key;
  runtime_site* by_key[4];      // see `site_table`
  runtime_site* by_address[4];  // for names
};

/// The entry of a name, or null if there is no room for it.
template <class Trace>
TRACELET_DETAIL_NOINLINE runtime_site* intern_text(std::string_view text) noexcept {
  if (Trace::is_busy()) return nullptr;
  return Trace::template request<&services::find_site>(
      site_view{site_kind::name, 0, {}, {}, text, {}});
}

/// Stands for each name that `Trace` does not hold.
template <class Trace>
TRACELET_DETAIL_LOCAL inline constinit runtime_site nameless = [] {
  runtime_site site{};
  site.key.schema = not_interned;
  return site;
}();

struct name_access;

}  // namespace detail

/// A name that `intern` has stored in a trace, so that an event holds only its number. It is valid
/// to the end of the program.
class name {
 public:
  name() = default;

  /// The text, or "(not interned)" for a name that no trace holds.
  TRACELET_DETAIL_INLINE constexpr operator std::string_view() const noexcept {
    return site_ != nullptr ? site_->key.schema : detail::not_interned;
  }

 private:
  friend struct detail::name_access;

  detail::runtime_site* site_ = nullptr;
};

namespace detail {

TRACELET_DETAIL_INLINE std::string_view text_of(label const& given) noexcept {
  return given.is_interned ? given.entry->key.schema : given.text.view();
}

/// What `with_id` makes of an interned name.
struct numbered_name {
  name text;
  std::int64_t id;
};

struct name_access {
  TRACELET_DETAIL_INLINE static name make(runtime_site* site) noexcept {
    name made;
    made.site_ = site;
    return made;
  }

  template <class Trace>
  TRACELET_DETAIL_INLINE static label label_in(name given) noexcept {
    runtime_site* entry = given.site_;
    if (entry == nullptr || entry->gate != &Trace::gate()) [[unlikely]] {
      entry = adopt<Trace>(entry);
    }
    return {.text = {},
            .is_interned = true,
            .interned = entry->words.head & site_id_mask,
            .entry = entry};
  }

 private:
  /// Another tracer's name is interned again, since its number means nothing in `Trace`.
  template <class Trace>
  TRACELET_DETAIL_LOCAL TRACELET_DETAIL_NOINLINE static runtime_site* adopt(
      runtime_site const* foreign) noexcept {
    runtime_site* const own =
        foreign != nullptr ? intern_text<Trace>(foreign->key.schema) : nullptr;
    return own != nullptr ? own : &nameless<Trace>;
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
