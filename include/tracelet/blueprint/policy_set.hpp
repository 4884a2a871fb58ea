#pragma once

#include <tracelet/blueprint/filter_spec.hpp>
#include <tracelet/blueprint/storage_spec.hpp>
#include <tracelet/clock/fast.hpp>
#include <tracelet/clock/steady.hpp>
#include <tracelet/filter/null.hpp>
#include <tracelet/filter/runtime.hpp>
#include <tracelet/output/json.hpp>
#include <tracelet/output/summary.hpp>
#include <tracelet/record/image/image_access.hpp>
#include <tracelet/record/trace_state.hpp>
#include <tracelet/storage/journal.hpp>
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
concept any_storage = storage_policy<T> || requires {
  requires T::plan.is_image();
};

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

template <class... Destinations>
constexpr bool writes_file_at_exit(type_list<Destinations...> /*destinations*/) noexcept {
  return (... || (has_file<Destinations> && !Destinations::only_on_demand));
}

/// One of each kind of policy, in a fixed order.
template <any_storage Storage, filter_policy Filter, output_policy Output, clock_policy Clock,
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
  static constexpr bool starts_on = describe_filter<Filter>().starts_on;
  static constexpr storage_plan plan = storage_traits<Storage>::plan;
  static_assert(check_combination<Storage>(destinations{}));

  /// Compilers spell types differently. The default tracer, which Python, NVTX and `tracelet::c`
  /// record into, has one key under all of them.
  static constexpr bool is_default = std::is_same_v<
      policy_set, policy_set<tracelet::storage::journal<>, tracelet::filter::runtime<>,
                             tracelet::output::json<>, tracelet::clock::fast, tracelet::tag<"">>>;
  using plain_key =
      trace_key<is_default ? 0 : type_hash<Storage, Filter, Output, Clock, Tag>(),
                std::conditional_t<is_file_local<policy_set>(), policy_set, tracelet_global>>;
  using key = std::conditional_t<plan.is_image(), image_key<plain_key>, plain_key>;
  friend auto policies_of(plain_key) { return policy_set{}; }
};

template <class... Policies>
struct choose_policies {
  static_assert(
      (... && (any_storage<Policies> || filter_policy<Policies> || output_policy<Policies> ||
               clock_policy<Policies> || is_tag<Policies>)),
      "tracelet: a type given to tracer<...> is no policy. A storage needs "
      "'std::span<std::byte> acquire(std::size_t) noexcept' and "
      "'void release(std::span<std::byte>) noexcept'; "
      "a filter 'static constexpr bool accepts(std::string_view category, level)'; "
      "an output 'void write(event const&)'; a clock 'static std::uint64_t now() noexcept'.");
  static_assert((0 + ... + int{any_storage<Policies>}) <= 1,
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

  using filter =
      first_present_t<only_if<filter_policy<Policies>, Policies>..., tracelet::filter::runtime<>>;
  using output =
      first_present_t<only_if<output_policy<Policies>, Policies>..., tracelet::output::json<>>;
  using storage = first_present_t<
      only_if<any_storage<Policies>, Policies>...,
      only_if<writes_file_at_exit(destinations_t<output>{}), tracelet::storage::journal<>>,
      tracelet::storage::growing<>>;
  static constexpr bool is_image = storage_traits<storage>::plan.is_image();
  // An image cannot fall back on the steady clock if the counter proves unreliable.
  using clock = first_present_t<only_if<clock_policy<Policies>, Policies>...,
                                only_if<is_image, tracelet::clock::steady>, tracelet::clock::fast>;
  using tag = first_present_t<only_if<is_tag<Policies>, Policies>..., tracelet::tag<"">>;

  static constexpr bool is_null =
      TRACELET_DETAIL_DISABLED || std::is_same_v<storage, tracelet::storage::null> ||
      is_null_filter<filter> || std::is_same_v<destinations_t<output>, type_list<>>;

  static_assert(is_null || !is_image || !(... || output_policy<Policies>),
                "tracelet: storage::image takes no output. Save the bytes of T::image(), and "
                "convert them with the command.");
  static_assert(
      is_null || is_image || !requires { clock::counter_bits; },
      "tracelet: only storage::image follows a counter that wraps");
  static_assert(is_null || !platform::is_bare_metal ||
                    (is_image && requires { clock::ticks_per_second; } &&
                     (... || clock_policy<Policies>)),
                "tracelet: on a Cortex-M, a tracer needs storage::image and a clock with "
                "ticks_per_second, such as clock::dwt or clock::systick");

  using type =
      std::conditional_t<is_null, null_policies, policy_set<storage, filter, output, clock, tag>>;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
