#pragma once

#include <tracelet/record/asking/gate.hpp>
#include <tracelet/record/name.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Asks a trace's switch and patterns, and keeps the answers as gate.hpp describes.
template <class Trace>
class TRACELET_DETAIL_LOCAL judge {
 public:
  /// `probe` is asked only if the verdict is out of date.
  TRACELET_DETAIL_INLINE static bool constant_name(std::uint32_t& verdict,
                                                   auto const& probe) noexcept {
    platform::order const gate = place_gate(Trace::gate(), verdict);
    if (gate == platform::order::less) return false;
    return TRACELET_DETAIL_LIKELY(gate == platform::order::equal) || probe.judge_again();
  }

  TRACELET_DETAIL_INLINE static bool again(std::uint32_t& verdict, std::string_view name,
                                           std::string_view category) noexcept {
    return !Trace::is_busy() && Trace::engine().judge(verdict, name, category);
  }

  /// `verdict` is the category's.
  TRACELET_DETAIL_INLINE static bool any_name(std::uint32_t& verdict, label const& name,
                                              std::string_view const& category) noexcept {
    platform::order const gate = place_gate(Trace::gate(), verdict);
    if (gate == platform::order::less) return false;
    if (TRACELET_DETAIL_LIKELY(gate == platform::order::equal)) return true;
    if (name.has_id()) {
      return name.is_interned ? interned(verdict, category, *name.entry, name.id)
                              : copied(verdict, category, name.text.view(), name.id);
    }
    return name.is_interned ? interned(verdict, category, *name.entry)
                            : copied(verdict, category, name.text.view());
  }

 private:
  template <class... Id>
  TRACELET_DETAIL_NOINLINE static bool interned(std::uint32_t& verdict,
                                                std::string_view const& category,
                                                runtime_site& entry, Id... id) noexcept {
    verdicts known{platform::load_relaxed(verdict), platform::load_relaxed(entry.words.verdict)};
    std::uint32_t const gate = platform::load_relaxed(Trace::gate());
    if (TRACELET_DETAIL_LIKELY(are_enough(known, gate, id...))) return known.name_passes(gate);
    return ask_engine(verdict, entry.words.verdict, category, entry.key.schema, id...);
  }

  template <class... Id>
  TRACELET_DETAIL_NOINLINE static bool copied(std::uint32_t& verdict,
                                              std::string_view const& category,
                                              std::string_view name, Id... id) noexcept {
    std::uint32_t const gate = platform::load_relaxed(Trace::gate());
    std::uint64_t const hash = rank_cache::hash(name, gate);
    verdicts known{platform::load_relaxed(verdict), ranks.find(hash, gate)};
    if (TRACELET_DETAIL_LIKELY(are_enough(known, gate, id...))) return known.name_passes(gate);
    return rank_and_keep(verdict, category, name, id...);
  }

  template <class... Id>
  TRACELET_DETAIL_NOINLINE static bool rank_and_keep(std::uint32_t& verdict,
                                                     std::string_view const& category,
                                                     std::string_view name, Id... id) noexcept {
    std::uint32_t const gate = platform::load_relaxed(Trace::gate());
    std::uint64_t const hash = rank_cache::hash(name, gate);
    std::uint32_t const before = ranks.find(hash, gate);
    std::uint32_t word = before;
    bool const passes = ask_engine(verdict, word, category, name, id...);
    if (word != before && word - gate <= included_text) ranks.keep(hash, word - gate);
    return passes;
  }

  TRACELET_DETAIL_INLINE static bool are_enough(verdicts known, std::uint32_t gate,
                                                auto... id) noexcept {
    return (sizeof...(id) == 0 ? known.knows_needs(gate) : known.needs(gate) <= needs_inclusion) &&
           known.knows_name(gate);
  }

  template <class... Id>
  TRACELET_DETAIL_NOINLINE static bool ask_engine(std::uint32_t& of_category,
                                                  std::uint32_t& of_name,
                                                  std::string_view const& category,
                                                  std::string_view const& name, Id... id) noexcept {
    if (Trace::is_busy()) return false;
    verdicts const before{platform::load_relaxed(of_category), platform::load_relaxed(of_name)};
    verdicts known = before;
    std::int64_t const* const ids[] = {&id..., nullptr};
    bool const passes = Trace::engine().judge(known, name, category, ids[0]);
    // Threads share these, so they are written only to change them.
    if (known.category != before.category) platform::store_relaxed(of_category, known.category);
    if (known.name != before.name) platform::store_relaxed(of_name, known.name);
    return passes;
  }

  static inline constinit rank_cache ranks{};
};

/// With only a switch there is nothing to remember.
template <class Trace>
requires(!Trace::has_patterns) class judge<Trace> {
 public:
  TRACELET_DETAIL_INLINE static bool constant_name(auto const&... /*event*/) noexcept {
    return any_name();
  }
  TRACELET_DETAIL_INLINE static bool any_name(auto const&... /*event*/) noexcept {
    return platform::load_relaxed(Trace::gate()) != 0;
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
