#pragma once

#include <tracelet/base/text.hpp>
#include <tracelet/record/name.hpp>
#include <tracelet/record/site.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Sites for events whose categories and keys are known only at run time, as in C, NVTX and Python.
/// Their records are those that the macros write.
template <class Policies>
class runtime_sites {
  using writer = recorder<Policies>;
  using trace = typename writer::trace;
  using filter = typename Policies::filter;

 public:
  static constexpr std::size_t key_limit = 256;  // and for categories

  /// False while nothing can be recorded.
  TRACELET_DETAIL_INLINE static bool may_pass() noexcept {
    return !needs_switch<filter> || platform::load_relaxed(trace::gate()) != 0;
  }

  static std::string_view short_text(std::string_view text) noexcept {
    return cut_text(text, key_limit);
  }

  /// Null, and counted, if there is no room for it.
  static runtime_site* find(site_view const& key) noexcept {
    return trace::template request<&services::find_site>(key);
  }

  /// The site of a category's events with run-time names. Null also while none could be recorded.
  static runtime_site* of_category(site_kind kind, std::string_view category,
                                   std::string_view schema = label::schema.view()) noexcept {
    if (!may_pass() || trace::is_busy()) return nullptr;
    return find({kind, 0, {}, short_text(category), schema, {}});
  }

  /// The site that adds `key` to a span. `before` is the schema of what comes ahead of the value.
  template <value Value>
  static runtime_site* of_note(site_kind kind, std::string_view before,
                               std::string_view key) noexcept {
    if (trace::is_busy()) return nullptr;
    char schema[key_limit + sizeof Value::schema + 16];
    key = short_text(key.substr(0, key.find('\0')));
    return find(
        {kind,
         0,
         {},
         {},
         {schema, copy_parts(schema, {before, ":", key, null_character, Value::schema.view()})},
         {}});
  }

  /// `verdict` is the category's.
  TRACELET_DETAIL_INLINE static bool passes(std::uint32_t& verdict,
                                            std::string_view const& category,
                                            label const& name) noexcept {
    return ask<filter>(probe{&category, &name, &verdict});
  }
  TRACELET_DETAIL_INLINE static bool passes(runtime_site& site, label const& name) noexcept {
    return passes(site.words.verdict, site.key.category, name);
  }

  /// Begins a span at a site of `of_category`, unless the filter refuses it. The caller ends it.
  TRACELET_DETAIL_INLINE static claimed begin(runtime_site& site, label const& name) noexcept {
    if (!passes(site, name)) return {};
    return writer::template append<site_kind::span, span_end_size>(site.words.head, nullptr, name);
  }

  template <value Value>
  static void annotate(claimed span, std::string_view key, Value const& content) noexcept {
    annotate_at(of_note<Value>(site_kind::note, {}, key), span, content);
  }

  static void annotate_at(runtime_site const* site, claimed span,
                          value auto const& content) noexcept {
    if (site == nullptr || !writer::can_annotate(span)) return;
    record const about = writer::target_for(span);
    writer::template append<site_kind::note>(site->words.head, &about, content);
  }

 private:
  struct probe {
    static constexpr bool varies = true;
    static constexpr level rank = level::info;
    std::string_view const* given_category;
    label const* given;
    std::uint32_t* verdict;

    std::string_view name() const noexcept { return text_of(*given); }
    std::string_view category() const noexcept { return *given_category; }
    TRACELET_DETAIL_INLINE bool passes_switch() const noexcept {
      return judge<trace>::any_name(*verdict, *given, *given_category);
    }
  };
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
