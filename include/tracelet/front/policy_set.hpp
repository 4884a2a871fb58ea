#pragma once

#include <tracelet/clock/fast.hpp>
#include <tracelet/filter/null.hpp>
#include <tracelet/filter/runtime.hpp>
#include <tracelet/front/storage_spec.hpp>
#include <tracelet/output/json.hpp>
#include <tracelet/output/summary.hpp>
#include <tracelet/record/trace_state.hpp>
#include <tracelet/storage/growing.hpp>
#include <tracelet/storage/null.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

namespace detail {
struct tag_base {};
}  // namespace detail

/// Keeps a tracer's trace apart from those of others with the same policies.
template <detail::fixed_string Name>
struct tag : detail::tag_base {
  static constexpr std::uint64_t salt = detail::hash_text(Name.view());
};

namespace detail {

template <class T>
concept is_tag = std::derived_from<T, tag_base>;

/// What a policy set is to macros once it is known to be null.
struct null_policies {
  static constexpr bool enabled = false;
  static constexpr bool is_switched = false;
  static constexpr storage_plan plan{};
  using filter = tracelet::filter::null;
};

template <class Storage, class... Destinations>
constexpr bool check_combination(type_list<Destinations...> /*destinations*/) noexcept {
  constexpr storage_plan plan = storage_traits<Storage>::plan;
  if constexpr (plan.full_chunks == fate::written) {
    static_assert(
        (... && !std::is_same_v<typename Destinations::writer, json_writer>),
        "tracelet: storage::streaming cannot write JSON, which is valid only when whole. "
        "Use output::binary or output::perfetto; 'tracelet convert' makes JSON of the first.");
    static_assert((... && !Destinations::only_on_demand),
                  "tracelet: storage::streaming writes all the time, so output::on_demand cannot "
                  "work with it. To write only on demand, use storage::ring.");
  }
  if constexpr (plan.full_chunks == fate::totalled) {
    static_assert(
        (... && (std::is_same_v<typename Destinations::writer, summary_writer> &&
                 Destinations::longer_than_ns < 0)),
        "tracelet: storage::totals keeps no events to write or to select from. Use it with "
        "output::summary<>, or with output::on_demand of that.");
  }
  return true;
}

/// One of each kind of policy, in a fixed order.
template <storage_policy Storage, filter_policy Filter, output_policy Output, clock_policy Clock,
          class Tag>
struct policy_set {
  using storage = Storage;
  using filter = Filter;
  using output = Output;
  using clock = Clock;
  using tag = Tag;
  using destinations = destinations_t<Output>;

  static constexpr bool enabled = true;
  static constexpr bool is_switched = !std::is_void_v<switch_in_t<Filter>>;
  static constexpr storage_plan plan = storage_traits<Storage>::plan;
  static_assert(check_combination<Storage>(destinations{}));

  using key =
      trace_key<type_hash<Storage, Filter, Output, Clock, Tag>(),
                std::conditional_t<is_file_local<policy_set>(), policy_set, tracelet_global>>;
  friend auto policies_of(key) { return policy_set{}; }
};

template <class... Policies>
struct choose_policies {
  static_assert(
      (... && (storage_policy<Policies> || filter_policy<Policies> || output_policy<Policies> ||
               clock_policy<Policies> || is_tag<Policies>)),
      "tracelet: a type given to tracer<...> is no policy. A storage needs "
      "'std::span<std::byte> acquire(std::size_t) noexcept' and "
      "'void release(std::span<std::byte>) noexcept'; "
      "a filter 'static constexpr bool accepts(std::string_view category, level)'; "
      "an output 'void write(event const&)'; a clock 'static std::uint64_t now() noexcept'.");
  static_assert((0 + ... + int{storage_policy<Policies>}) <= 1,
                "tracelet: a tracer takes at most one storage");
  static_assert((0 + ... + int{filter_policy<Policies>}) <= 1,
                "tracelet: a tracer takes at most one filter. Combine them with filter::all_of.");
  static_assert((0 + ... + int{output_policy<Policies>}) <= 1,
                "tracelet: a tracer takes at most one output. Combine them with output::tee.");
  static_assert((0 + ... + int{clock_policy<Policies>}) <= 1,
                "tracelet: a tracer takes at most one clock");
  static_assert((0 + ... + int{is_tag<Policies>}) <= 1, "tracelet: a tracer takes at most one tag");

  template <bool Is, class Policy>
  using only_if = std::conditional_t<Is, Policy, void>;

  using storage =
      first_present_t<only_if<storage_policy<Policies>, Policies>..., tracelet::storage::growing<>>;
  using filter =
      first_present_t<only_if<filter_policy<Policies>, Policies>..., tracelet::filter::runtime<>>;
  using output =
      first_present_t<only_if<output_policy<Policies>, Policies>..., tracelet::output::json<>>;
  using clock =
      first_present_t<only_if<clock_policy<Policies>, Policies>..., tracelet::clock::fast>;
  using tag = first_present_t<only_if<is_tag<Policies>, Policies>..., tracelet::tag<"">>;

  static constexpr bool is_null =
      TRACELET_DETAIL_DISABLED || std::is_same_v<storage, tracelet::storage::null> ||
      is_null_filter<filter> || std::is_same_v<destinations_t<output>, type_list<>>;

  using type =
      std::conditional_t<is_null, null_policies, policy_set<storage, filter, output, clock, tag>>;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
