#pragma once

#include <tracelet/base/c_types.h>

#include <tracelet/c_api/site_cache.hpp>
#include <tracelet/record/log_value.hpp>
#include <tracelet/record/name.hpp>
#include <tracelet/record/parts.hpp>
#include <tracelet/record/runtime_sites.hpp>
#include <tracelet/record/site.hpp>
#include <tracelet/utilities/usage.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The C spans that a thread has begun at its latest reading of the clock.
struct TRACELET_DETAIL_SHARED spans_at_tick {
  std::uint32_t tick, count;
};

/// It is shared between modules, as the trace is.
template <class Key>
struct TRACELET_DETAIL_SHARED c_state {
  static inline constinit thread_local spans_at_tick latest{};
};

// Each module has caches of its own, so they are no part of what modules must agree on.
template <class Trace, site_kind Kind, class... Values>
TRACELET_DETAIL_LOCAL inline constinit text_cache cached_sites{};
template <class Trace>
TRACELET_DETAIL_LOCAL inline constinit name_cache<Trace> cached_names{};

/// The events of <tracelet/tracelet.h>. They are the records that the macros write, but their sites
/// are made at run time.
template <class Policies>
class c_events {
  using handle = tracelet_detail_span;
  using writer = recorder<Policies>;
  using trace = typename writer::trace;
  using filter = typename Policies::filter;
  using sites = runtime_sites<Policies>;
  using notes = context_notes<Policies>;

 public:
  static handle begin_site(tracelet_detail_site& site) noexcept {
    if (!ask<filter>(constant_probe{&site})) return {};
    std::uint32_t head = platform::load_acquire(site.head);
    if (head == 0) [[unlikely]] {
      head = register_site(site);
      if (head == 0) return {};
    }
    return open(head, [&site] { return key_of(site); });
  }

  static handle begin(char const* category, char const* text) noexcept {
    runtime_site* const site = of_category<site_kind::span>(category);
    if (site == nullptr) return {};
    // Each kind of name gets code of its own, in which the record's layout is a constant.
    runtime_site* const interned = cached_names<trace>.find(text);
    return interned != nullptr ? begin_named(*site, label_of(interned))
                               : begin_named(*site, make_label(text));
  }

  /// Its name is its site's, because a ring may overwrite the record of its begin.
  static handle async(char const* category, char const* text) noexcept {
    if (!sites::may_pass() || trace::is_busy()) return {};
    std::uint32_t verdict = unjudged;
    label const name = make_label(text);
    std::string_view const kept_category = sites::short_text(as_text(category));
    if (!sites::passes(verdict, kept_category, name)) return {};
    runtime_site const* const site =
        sites::find({site_kind::async_begin, 0, name.text.view(), kept_category, id_schema, {}});
    if (site == nullptr) return {};
    async_slot* const slot = writer::begin_async(site->words.head);
    if (slot == nullptr) return {};
    return {writer::id_of(*slot) | async_flag, reinterpret_cast<std::uintptr_t>(slot)};
  }

  /// A handle can be copied, and so ended twice. The first end counts.
  static void end(handle span) noexcept {
    if (is_on_thread(span)) [[likely]] {
      writer::end(begin_in(span).block, begin_in(span).start);
    } else if (span.token != 0) {
      end_async(span);
    }
  }

  template <value Value>
  static void annotate(handle span, char const* key, Value const& content) noexcept {
    if (is_on_thread(span)) {
      sites::annotate_at(of_key<site_kind::note, Value>(key), begin_in(span), content);
    } else if (!is_open_async(span)) {
      return;
    } else if (auto const* site = of_key<site_kind::async_note, Value>(key)) {
      async_id const id{{id_in(span)}};
      writer::template append<site_kind::async_note>(site->words.head, nullptr, id, content);
    }
  }

  static tracelet_detail_context context(handle span) noexcept {
    if (is_on_thread(span)) return tracelet_detail_context{notes::add(begin_in(span))};
    return tracelet_detail_context{is_open_async(span) ? notes::add(*slot_in(span), id_in(span))
                                                       : 0};
  }

  /// For `part_of`.
  static void annotate_timeless(handle span, named auto const& argument) noexcept {
    if (is_on_thread(span)) {
      notes::note(
          begin_in(span), [&](claimed /*space*/) { return argument; }, argument.size());
    } else if (is_open_async(span)) {
      notes::note(id_in(span), argument);
    }
  }

  static tracelet_detail_usage usage_begin(handle span) noexcept {
    if (!is_own(span)) return {};
    return {span, start_usage()};
  }

  static void usage_end(tracelet_detail_usage const& begun) noexcept {
    if (!is_own(begun.span)) return;
    usage_reading const used = usage_since(begun.start);
    if (used.cpu_ns != 0) annotate(begun.span, "cpu_ns", capture(used.cpu_ns));
    if (used.has_counts == 0) return;
    annotate(begun.span, "faults", capture(used.faults));
    annotate(begun.span, "waits", capture(used.waits));
    annotate(begun.span, "preemptions", capture(used.preemptions));
    if (used.has_runqueue != 0) annotate(begun.span, "runqueue_ns", capture(used.runqueue_ns));
  }

  /// An instant or a counter.
  template <site_kind Kind, value... Args>
  static void moment(char const* category, char const* text, Args const&... args) noexcept {
    runtime_site* const site = of_category<Kind, Args...>(category);
    if (site == nullptr) return;
    if (label const name = name_of(text); sites::passes(*site, name))
      writer::template append<Kind>(site->words.head, nullptr, name, args...);
  }

  /// `view()` gives the tensor.
  static void tensor_moment(char const* category, char const* text, auto const& view) noexcept {
    if (!sites::may_pass() || trace::is_busy()) return;
    std::uint32_t verdict = unjudged;
    category_site const site{sites::short_text(as_text(category))};
    if (label const name = name_of(text); sites::passes(verdict, site.category, name))
      log_tensor(site, name, -1, view());
  }

 private:
  /// What `log_tensor` needs of a site.
  struct category_site {
    using policies = Policies;
    using writer = recorder<Policies>;
    std::string_view category;

    template <site_kind Kind, value... Values>
    claimed append(record const* target, Values const&... values) const noexcept {
      static constexpr auto schema = concatenate(Values::schema...);
      runtime_site const* const site = sites::find({Kind, 0, {}, category, schema.bytes(), {}});
      return site != nullptr ? writer::template append<Kind>(site->words.head, target, values...)
                             : claimed{};
    }
  };

  static constexpr std::string_view id_schema = async_id::schema.bytes();
  static constexpr std::uint32_t twin_limit = 512;
  static constexpr std::uint64_t async_flag = std::uint64_t{1} << 63U;

  struct constant_probe {
    static constexpr bool varies = true;
    static constexpr level rank = level::info;
    tracelet_detail_site* site;

    std::string_view name() const noexcept { return site->name; }
    std::string_view category() const noexcept { return site->category; }
    TRACELET_DETAIL_INLINE bool passes_switch() const noexcept {
      return judge<trace>::constant_name(site->verdict, *this);
    }
    TRACELET_DETAIL_INLINE bool judge_again() const noexcept { return judge_site(*site); }
    TRACELET_DETAIL_NOINLINE static bool judge_site(tracelet_detail_site& site) noexcept {
      return judge<trace>::again(site.verdict, site.name, site.category);
    }
  };

  static site_view key_of(tracelet_detail_site const& site) noexcept {
    return {site_kind::span, site.line, site.name, site.category, {}, site.file};
  }

  /// An end or an argument names its span by site and tick, and with a coarse clock, open spans may
  /// share both. So the later ones get a twin of the site, one for each place among them.
  TRACELET_DETAIL_NOINLINE static std::uint32_t twin_head(site_view key,
                                                          std::uint32_t place) noexcept {
    char const place_bytes[] = {static_cast<char>(place >> 8U), static_cast<char>(place)};
    key.line = 0;
    key.file = {place_bytes, sizeof place_bytes};
    runtime_site const* const twin = sites::find(key);
    return twin != nullptr ? twin->words.head : 0;
  }

  TRACELET_DETAIL_NOINLINE static std::uint32_t register_site(tracelet_detail_site& site) noexcept {
    if (trace::is_busy()) return 0;
    runtime_site const* const found = sites::find(key_of(site));
    if (found == nullptr) return 0;
    platform::store_release(site.head, found->words.head);
    return found->words.head;
  }

  template <site_kind Kind, value... Args>
  TRACELET_DETAIL_INLINE static runtime_site* of_category(char const* category) noexcept {
    static constexpr auto schema = concatenate(label::schema, Args::schema...);
    if (!sites::may_pass()) return nullptr;
    return cached_sites<trace, Kind, Args...>.find(
        category, [](runtime_site const& site) { return site.key.category.data(); },
        [](char const* text) { return sites::of_category(Kind, text, schema.bytes()); });
  }

  template <site_kind Kind, value Value>
  TRACELET_DETAIL_INLINE static runtime_site* of_key(char const* key) noexcept {
    static constexpr std::string_view before = Kind == site_kind::async_note ? id_schema : "";
    return cached_sites<trace, Kind, Value>.find(
        key, [](runtime_site const& site) { return site.key.schema.data() + before.size() + 1; },
        [](char const* text) { return sites::template of_note<Value>(Kind, before, text); });
  }

  TRACELET_DETAIL_INLINE static label label_of(runtime_site* interned) noexcept {
    return name_access::label_in<trace>(name_access::make(interned));
  }

  static label name_of(char const* text) noexcept {
    runtime_site* const interned = cached_names<trace>.find(text);
    return interned != nullptr ? label_of(interned) : make_label(text);
  }

  TRACELET_DETAIL_INLINE static handle begin_named(runtime_site& site, label const& name) noexcept {
    if (!sites::passes(site, name)) return {};
    return open(
        site.words.head, [&site] { return site.key; }, name);
  }

  template <value... Name>
  TRACELET_DETAIL_INLINE static handle open(std::uint32_t head, auto const& key,
                                            Name const&... name) noexcept {
    auto const choose_head = [&](record start) {
      auto& latest = c_state<typename Policies::key>::latest;
      if (start.low != latest.tick) [[likely]] {
        latest = {start.low, 0};
        return start.head;
      }
      return twin_head(key(), latest.count++ % twin_limit);
    };
    claimed const space = writer::begin_span(head, choose_head, name...);
    return {reinterpret_cast<std::uintptr_t>(space.block),
            std::bit_cast<std::uint64_t>(space.start)};
  }

  // A handle holds a block and a begin, or else an id with `async_flag` and a slot.

  static bool is_on_thread(handle span) noexcept {
    return static_cast<std::int64_t>(span.token) > 0;
  }
  static claimed begin_in(handle span) noexcept {
    return {as_block(static_cast<std::uintptr_t>(span.token)), std::bit_cast<record>(span.data)};
  }
  static bool is_own(handle span) noexcept {
    return is_on_thread(span) && writer::is_own(begin_in(span).block);
  }

  static std::uint64_t id_in(handle span) noexcept { return span.token & ~async_flag; }
  static async_slot* slot_in(handle span) noexcept {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<async_slot*>(static_cast<std::uintptr_t>(span.data));
  }

  static bool is_open_async(handle span) noexcept {
    return span.token != 0 && platform::load_acquire(slot_in(span)->id) == id_in(span);
  }

  TRACELET_DETAIL_NOINLINE static void end_async(handle span) noexcept {
    std::uint64_t id = id_in(span);
    if (platform::compare_exchange(slot_in(span)->id, id, id | ending_flag))
      trace::template request<&services::end_async>(slot_in(span));
  }
};

/// A null tracer's.
template <class Policies>
requires(!Policies::enabled) class c_events<Policies> {
 public:
  static tracelet_detail_span begin_site(auto const& /*site*/) noexcept { return {}; }
  static tracelet_detail_span begin(auto const&... /*names*/) noexcept { return {}; }
  static tracelet_detail_span async(auto const&... /*names*/) noexcept { return {}; }
  static void end(tracelet_detail_span /*span*/) noexcept {}
  static void annotate(auto const&... /*argument*/) noexcept {}
  static tracelet_detail_context context(tracelet_detail_span /*span*/) noexcept { return {}; }
  static void annotate_timeless(auto const&... /*argument*/) noexcept {}
  static tracelet_detail_usage usage_begin(tracelet_detail_span /*span*/) noexcept { return {}; }
  static void usage_end(tracelet_detail_usage const& /*begun*/) noexcept {}
  template <site_kind Kind>
  static void moment(auto const&... /*event*/) noexcept {}
  static void tensor_moment(auto const&... /*event*/) noexcept {}
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
