#pragma once

#include <tracelet/record/site.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {
struct track_access;
}  // namespace detail

/// A timeline of its own for work that another clock times, such as a GPU's or a delegate's.
/// `T` is a tracer or a category.
template <class T>
class track {
 public:
  using source = typename T::source;

  /// `device_now` is what the other clock reads at this moment. The name is copied, up to 64 bytes.
  TRACELET_DETAIL_INLINE track([[maybe_unused]] auto const& name, std::uint64_t device_now,
                               [[maybe_unused]] double ticks_per_second = 1e9) noexcept {
    if constexpr (source::active) {
      std::string_view const kept = detail::cut_text(detail::as_text(name), sizeof state_.name);
      state_.name_size = kept.copy(state_.name, kept.size());
      state_.ns_per_tick = ticks_per_second > 0 ? 1e9 / ticks_per_second : 1;
    }
    synchronize(device_now);
  }

  /// Pairs the two clocks afresh, against drift. No other thread may use the track meanwhile.
  TRACELET_DETAIL_INLINE void synchronize([[maybe_unused]] std::uint64_t device_now) noexcept {
    if constexpr (source::active) {
      state_.ticks = source::trace::template request<&detail::services::now>();
      state_.device_ticks = device_now;
    }
  }

 private:
  friend struct detail::track_access;

  struct state {
    char name[64];
    std::size_t name_size;
    std::uint64_t ticks, device_ticks;
    double ns_per_tick;
  };
  [[no_unique_address]] std::conditional_t<source::active, state, detail::null_scope> state_{};
};

namespace detail {

struct track_access {
  /// A record carries the pairing, so a ring that overwrites older ones loses nothing that it
  /// needs.
  template <class Site, class T, class... Args>
  static bool log(Site /*site*/, [[maybe_unused]] auto const& holder,
                  [[maybe_unused]] track<T> const& on, [[maybe_unused]] std::uint64_t begin,
                  [[maybe_unused]] std::uint64_t end,
                  [[maybe_unused]] Args const&... args) noexcept {
    static_assert(check_args<Args...>());
    if constexpr (T::source::active) {
      auto const& s = on.state_;
      auto const offset = [&s](std::uint64_t device_ticks) {
        auto const elapsed = static_cast<std::int64_t>(device_ticks - s.device_ticks);
        return arg<"">(static_cast<double>(elapsed) * s.ns_per_tick);
      };
      Site::template append<site_kind::track_span>(
          nullptr, arg<"">(std::string_view(s.name, s.name_size)), arg<"">(s.ticks), offset(begin),
          offset(end), holder.name, args...);
    }
    return true;
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
