#pragma once

#include <tracelet/record/site.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {
struct track_access;
}  // namespace detail

/// In place of a track's name: its spans go on this thread of the program.
struct on_thread {
  std::uint32_t id;  // from `T::thread_id()`
};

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
      set_name(name);
      state_.ns_per_tick = ticks_per_second > 0 ? 1e9 / ticks_per_second : 1;
    }
    synchronize(device_now);
  }

  /// Pairs the two clocks afresh, against drift. No other thread may use the track meanwhile.
  TRACELET_DETAIL_INLINE void synchronize([[maybe_unused]] std::uint64_t device_now) noexcept {
    if constexpr (source::active) {
      // The clock is read before the tracer may have to start, which takes far longer than a
      // launch.
      using policies = typename source::policies;
      std::uint64_t ticks = 0;
      if constexpr (!policies::plan.is_image()) ticks = policies::clock::now();
      state_.ticks = source::trace::template request<&detail::services::pair_clock>(ticks);
      state_.device_ticks = device_now;
    }
  }

 private:
  friend struct detail::track_access;

  void set_name(auto const& name) noexcept {
    std::string_view const kept = detail::cut_text(detail::as_text(name), sizeof state_.name);
    state_.name_size = kept.copy(state_.name, kept.size());
  }
  void set_name(on_thread thread) noexcept {
    state_.name[0] = '\0';
    std::memcpy(state_.name + 1, &thread.id, sizeof thread.id);
    state_.name_size = detail::thread_track_name_size;
  }

  struct state {
    char name[64];
    std::size_t name_size;
    std::uint64_t ticks, device_ticks;
    double ns_per_tick;
  };
  [[no_unique_address]] std::conditional_t<source::active, state, detail::null_scope> state_{};
};

namespace detail {

/// What filters are asked about a span on a track. The switch counts as it was when the span began.
template <class Source>
struct TRACELET_DETAIL_LOCAL late_probe : dynamic_probe<Source> {
  std::uint64_t ticks;
  double begin_ns;

  bool passes_switch() const noexcept {
    if constexpr (Source::policies::plan.is_image()) {
      return dynamic_probe<Source>::passes_switch();
    } else {
      late_span const late{ticks, begin_ns, this->name(), Source::category(),
                           this->given.has_id() ? &this->given.id : nullptr};
      return !Source::trace::is_busy() &&
             Source::trace::template request<&services::judge_late>(late);
    }
  }
};

/// The steps of TRACELET_TRACK_SPAN. Each is taken only if the one before returns true.
struct track_access {
  template <class Source>
  static bool may_pass() noexcept {
    if constexpr (!Source::active) {
      return false;
    } else if constexpr (Source::policies::plan.is_image() ||
                         !needs_switch<typename Source::policies::filter>) {
      return dynamic_probe<Source>::may_pass();
    } else {
      using trace = typename Source::trace;
      return !trace::is_busy() && trace::template request<&services::was_ever_on>();
    }
  }

  template <class T>
  static bool admit([[maybe_unused]] auto& holder, [[maybe_unused]] track<T> const& on,
                    auto const& text, [[maybe_unused]] std::uint64_t begin) noexcept {
    using source = typename T::source;
    if constexpr (source::active) {
      holder = {make_label_in<typename source::trace>(text), &on, offset_ns(on, begin)};
      return ask<typename source::policies::filter>(
          late_probe<source>{{{}, holder.name}, on.state_.ticks, holder.begin_ns});
    } else {
      return make_label(text).has_id();
    }
  }

  /// A record carries the pairing, so a ring that overwrites older ones loses nothing that it
  /// needs.
  template <class Track, class Site, class... Args>
  static bool log(Site /*site*/, [[maybe_unused]] auto const& holder,
                  [[maybe_unused]] std::uint64_t end,
                  [[maybe_unused]] Args const&... args) noexcept {
    static_assert(check_args<Args...>());
    if constexpr (Track::source::active) {
      auto const& on = *static_cast<Track const*>(holder.track);
      Site::template append<site_kind::track_span>(
          nullptr, arg_in<Site, "">(std::string_view(on.state_.name, on.state_.name_size)),
          arg_in<Site, "">(on.state_.ticks), arg_in<Site, "">(holder.begin_ns),
          arg_in<Site, "">(offset_ns(on, end)), holder.name, args...);
    }
    return true;
  }

 private:
  static double offset_ns(auto const& on, std::uint64_t device_ticks) noexcept {
    auto const elapsed = static_cast<std::int64_t>(device_ticks - on.state_.device_ticks);
    return static_cast<double>(elapsed) * on.state_.ns_per_tick;
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
