#pragma once

#include <tracelet/record/source.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

constexpr fixed_string<5> little_endian(std::size_t number) noexcept {
  fixed_string<5> bytes;
  for (std::size_t i = 0; i < 4; ++i) bytes.text[i] = static_cast<char>(number >> (8 * i) & 0xFFU);
  return bytes;
}

template <std::size_t Size>
constexpr auto with_size(fixed_string<Size> const& text) noexcept {
  return concatenate(little_endian(Size - 1), text);
}

/// A site's constant description, and the words that it changes. `Site` and the types of the
/// values make it unique.
template <class Site, site_kind Kind, class... Values>
struct TRACELET_DETAIL_LOCAL site_data {
  static constexpr auto description =
      with_size(concatenate(letter(static_cast<char>(Kind)), Site::place(), Values::schema...));
  static constexpr std::uint32_t scope_hash = Kind == site_kind::scope ? Site::scope_hash : 0;
  static inline constinit site_words words{};

  using file = typename Site::file;
};

/// What a macro calls. Those with a run-time name have an empty `Name`.
template <class Source, fixed_string Name, fixed_string File, unsigned Line>
struct site {
  using policies = typename Source::policies;
  using writer = recorder<policies>;
  using file = constant_text<File>;

  static constexpr auto place() noexcept {
    return concatenate(little_endian(Line), terminated<Name>(),
                       terminated<Source::category_name>());
  }

  static constexpr std::uint32_t scope_hash = hash_scope(Name.view(), Line);

  TRACELET_DETAIL_INLINE static constexpr bool passes() noexcept {
    return !TRACELET_DETAIL_IS_CONSTANT_EVALUATED() &&
           ask<typename policies::filter>(named_probe<Source, Name>{});
  }

  /// A scope without arguments may leave the verdict to `scope`.
  template <bool HasArgs>
  TRACELET_DETAIL_INLINE static constexpr bool scope_passes() noexcept {
    if constexpr (HasArgs || !is_plainly_switched) {
      return passes();
    } else {
      return !TRACELET_DETAIL_IS_CONSTANT_EVALUATED();
    }
  }

  TRACELET_DETAIL_INLINE static constexpr bool may_pass() noexcept {
    return dynamic_probe<Source>::may_pass();
  }

  /// Keeps the run-time name in `holder`, and asks the filter about it.
  TRACELET_DETAIL_INLINE static bool admit(auto& holder, auto const& text) noexcept {
    holder.name = make_label_in<typename Source::trace>(text);
    return ask<typename policies::filter>(dynamic_probe<Source>{{}, holder.name});
  }

  /// Records values of any kind, for this file and those that add kinds of events.
  template <site_kind Kind, std::size_t EndSize = 0, class... Values>
  TRACELET_DETAIL_INLINE static claimed append(record const* target,
                                               Values const&... values) noexcept {
    return writer::template append<Kind, EndSize>(site_data<site, Kind, Values...>{}, target,
                                                  values...);
  }

  template <class... Args>
  TRACELET_DETAIL_INLINE static std::nullptr_t scope(typename Source::scope& into,
                                                     Args const&... args) noexcept {
    static_assert(check_span_args<Args...>());
    if constexpr (asks_usage<Args...>) {
      into.metered_ = begin_span(into.meter_, args...).block;
    } else if constexpr (sizeof...(args) == 0 && is_plainly_switched) {
      into.hold(writer::template judge_and_begin<site_data<site, site_kind::scope>>());
    } else {
      into.hold(append<site_kind::scope, scope_end_size>(nullptr, args...));
    }
    return nullptr;
  }

  template <class... Args>
  TRACELET_DETAIL_INLINE static std::nullptr_t dynamic_scope(typename Source::dynamic_scope& into,
                                                             Args const&... args) noexcept {
    static_assert(check_span_args<Args...>());
    if constexpr (asks_usage<Args...>) {
      into.metered_ = begin_span(into.meter_, into.name, args...).block;
    } else {
      into.hold(append<site_kind::scope, scope_end_size>(nullptr, into.name, args...));
    }
    return nullptr;
  }

  template <class... Args>
  TRACELET_DETAIL_INLINE static std::nullptr_t span(typename Source::span& into,
                                                    Args const&... args) noexcept {
    static_assert(check_span_args<Args...>());
    into.open_ = begin_span(into.meter_, args...);
    return nullptr;
  }

  template <class... Args>
  TRACELET_DETAIL_INLINE static std::nullptr_t dynamic_span(typename Source::dynamic_span& into,
                                                            Args const&... args) noexcept {
    static_assert(check_span_args<Args...>());
    into.open_ = begin_span(into.meter_, into.name, args...);
    return nullptr;
  }

  /// One reading of the clock ends a span and begins the next.
  template <class... Args>
  TRACELET_DETAIL_INLINE static bool next(typename Source::span& current,
                                          Args const&... args) noexcept {
    static_assert(check_span_args<Args...>());
    current.id_.value = {};
    if (!asks_usage<Args...> && current.meter_.end == nullptr && current.open_.block != nullptr &&
        writer::can_continue(current.open_)) [[likely]] {
      claimed const space = append<site_kind::span, span_end_size>(&current.open_.start, args...);
      if (space.block != nullptr) current.open_ = space;
      return space.block != nullptr;
    }
    current.end();
    current.open_ = begin_span(current.meter_, args...);
    return true;
  }

  /// Ends a span whose next phase is not recorded.
  TRACELET_DETAIL_INLINE static constexpr bool skip_phase(typename Source::span& current) noexcept {
    current.end();
    if (!TRACELET_DETAIL_IS_CONSTANT_EVALUATED()) current.id_.value = {};
    return false;
  }

  template <class... Args>
  static std::nullptr_t async_span(typename Source::async_span& into,
                                   Args const&... args) noexcept {
    static_assert(check_args<Args...>());
    using data = site_data<site, site_kind::async_begin, async_id, Args...>;
    into.slot_ = writer::begin_async(data{}, args...);
    return nullptr;
  }

  TRACELET_DETAIL_INLINE static constexpr bool is_open(auto const& any_span) noexcept {
    return any_span.is_open();
  }

  template <class... Args>
  TRACELET_DETAIL_INLINE static bool annotate(typename Source::span const& target,
                                              Args const&... args) noexcept {
    static_assert(check_args<Args...>());
    record const about = writer::target_for(target.open_);
    return append<site_kind::note>(&about, args...).block != nullptr;
  }
  template <class... Args>
  static bool annotate(typename Source::async_span const& target, Args const&... args) noexcept {
    static_assert(check_args<Args...>());
    async_id const id{{writer::id_of(*target.slot_)}};
    return append<site_kind::async_note>(nullptr, id, args...).block != nullptr;
  }

  template <class... Args>
  TRACELET_DETAIL_INLINE static bool instant(Args const&... args) noexcept {
    static_assert(check_args<Args...>());
    return append<site_kind::instant>(nullptr, args...).block != nullptr;
  }

  template <class Number>
  TRACELET_DETAIL_INLINE static bool counter(Number sample) noexcept {
    static_assert(number<Number>, "tracelet: TRACELET_COUNTER takes a number");
    using stored = std::conditional_t<std::is_same_v<Number, bool>, int, Number>;
    return append<site_kind::counter>(nullptr, arg<"value">(stored{sample})).block != nullptr;
  }

 private:
  static constexpr bool is_plainly_switched =
      Source::trace::has_patterns &&
      std::is_same_v<typename policies::filter, switch_in_t<typename policies::filter>>;

  template <class... Values>
  TRACELET_DETAIL_INLINE static claimed begin_span([[maybe_unused]] meter& into,
                                                   Values const&... values) noexcept {
    if constexpr (asks_usage<Values...>) {
      return usage_meter<site>::begin(into, values...);
    } else {
      return append<site_kind::span, span_end_size>(nullptr, values...);
    }
  }
};

/// Checks the types of a null tracer's arguments. Nothing calls it.
struct null_site {
  static constexpr bool passes() noexcept { return false; }
  template <bool HasArgs>
  static constexpr bool scope_passes() noexcept {
    return false;
  }
  static constexpr bool may_pass() noexcept { return false; }
  static constexpr bool is_open(null_scope const& /*span*/) noexcept { return false; }
  static constexpr bool admit(auto& /*holder*/, auto const& text) noexcept {
    return make_label(text).has_id();
  }

  template <class... Args>
  static constexpr bool instant(Args const&... /*args*/) noexcept {
    return check_args<Args...>();
  }
  template <class... Args>
  static constexpr std::nullptr_t scope(null_scope& /*into*/, Args const&... /*args*/) noexcept {
    return check_span_args<Args...>(), nullptr;
  }
  static constexpr std::nullptr_t dynamic_scope(auto&&... args) noexcept { return scope(args...); }
  static constexpr std::nullptr_t span(auto&&... args) noexcept { return scope(args...); }
  static constexpr std::nullptr_t dynamic_span(auto&&... args) noexcept { return scope(args...); }
  static constexpr std::nullptr_t async_span(null_scope& /*into*/, auto const&... args) noexcept {
    return instant(args...), nullptr;
  }
  static constexpr bool next(null_scope& current, auto const&... args) noexcept {
    return scope(current, args...), true;
  }
  static constexpr bool skip_phase(null_scope& /*current*/) noexcept { return false; }
  static constexpr bool annotate(null_scope const& /*target*/, auto const&... args) noexcept {
    return instant(args...);
  }
  template <class Number>
  static constexpr bool counter(Number /*sample*/) noexcept {
    static_assert(number<Number>, "tracelet: TRACELET_COUNTER takes a number");
    return false;
  }
};

/// Not an alias, since nvcc cannot write out a string that one template gave to another.
template <class Source, fixed_string Name, fixed_string File, unsigned Line>
struct site_for : std::conditional_t<Source::active, site<Source, Name, File, Line>, null_site> {};

/// `T`'s source, once the type of the name has been checked. A macro starts with this, so that a
/// wrong name gets this message before any other.
template <class T, class Name = char const (&)[1]>
struct checked {
  using array = std::remove_reference_t<Name>;
  static_assert(std::is_array_v<array> && std::is_same_v<std::remove_extent_t<array>, char const>,
                "tracelet: this name must be a string literal. For a name known only at run time, "
                "use TRACELET_SCOPE_DYNAMIC.");
  static_assert(
      requires { typename T::source; },
      "tracelet: a macro's first argument is an alias of a tracer or of a category");
  using source = typename T::source;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
