#pragma once

#include <tracelet/record/site.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// An allocator's bytes, across threads and modules. They are counted while recording is off too,
/// and each sample holds totals, so it is right whatever was filtered or overwritten before it.
template <class Key, std::uint64_t NameHash>
struct TRACELET_DETAIL_SHARED memory_use {
  static inline constinit platform::shared_i64 live = 0;
  static inline constinit platform::shared_i64 peak = 0;
};

template <fixed_string Name, class Site>
TRACELET_DETAIL_INLINE constexpr bool log_memory(
    Site /*site*/, [[maybe_unused]] std::int64_t sign,
    [[maybe_unused]] std::integral auto bytes) noexcept {
  if constexpr (!std::is_base_of_v<null_site, Site>) {
    if (TRACELET_DETAIL_IS_CONSTANT_EVALUATED()) return false;
    using use = memory_use<typename Site::policies::key, hash_text(Name.view())>;
    std::int64_t const change = sign * static_cast<std::int64_t>(bytes);
    std::int64_t live = 0;
    std::int64_t peak = 0;
    if constexpr (Site::policies::plan.is_image()) {  // a Cortex-M has no atomics of this size
      if (!Site::writer::enter()) return Site::writer::count_drop(), true;
      use::live = live = use::live + change;
      use::peak = peak = use::peak < live ? live : std::int64_t{use::peak};
      Site::writer::contexts.leave();
    } else {
      live = platform::add_to(use::live, change);
      peak = platform::load_relaxed(use::peak);
      while (peak < live && !platform::compare_exchange(use::peak, peak, live)) {
      }
    }
    if (Site::passes()) {
      Site::template append<site_kind::counter>(nullptr, arg_in<Site, "live">(live),
                                                arg_in<Site, "peak">(peak < live ? live : peak));
    }
  }
  return true;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
