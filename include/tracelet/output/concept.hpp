#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <tracelet/base/types.hpp>
#include <tracelet/event/event.hpp>
#include <tracelet/output/byte_sink.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class O>
concept writes_file = requires {
  { O::suffix } -> std::convertible_to<std::string_view>;
};

template <class O>
concept takes_events = requires(O output, event const& e) {
  output.write(e);
}
&&((writes_file<O> && std::constructible_from<O, byte_sink&>) ||
   (!writes_file<O> && std::default_initializable<O>));

/// One destination of a trace. Our own outputs are only names for lists of these, so that a file
/// that records need not parse any writer.
template <class Writer, fixed_string Suffix = "", fixed_string Pattern = "", bool OnDemand = false,
          std::int64_t LongerThanNs = -1>
struct destination {
  using writer = Writer;
  using on_demand = destination<Writer, Suffix, Pattern, true, LongerThanNs>;
  template <std::int64_t Ns>
  using longer_than =
      destination<Writer, Suffix, Pattern, OnDemand, (Ns > LongerThanNs ? Ns : LongerThanNs)>;

  static constexpr auto suffix = Suffix;
  static constexpr auto pattern = Pattern;
  static constexpr bool only_on_demand = OnDemand;
  static constexpr std::int64_t longer_than_ns = LongerThanNs;
};

/// Stands for a user's output where a writer is named.
template <class Output>
class user_writer;

template <class Destination, class Writer = typename Destination::writer>
inline constexpr bool has_file = !Destination::suffix.view().empty();
template <class Destination, class Output>
inline constexpr bool has_file<Destination, user_writer<Output>> = writes_file<Output>;

template <class O>
struct destinations_of : std::type_identity<type_list<destination<user_writer<O>>>> {};
template <class O>
requires requires { typename O::destinations; }
struct destinations_of<O> : std::type_identity<typename O::destinations> {};
template <class O>
using destinations_t = typename destinations_of<O>::type;

template <class Writer, fixed_string Suffix, fixed_string Pattern>
struct file_output {
  using destinations = type_list<destination<Writer, Suffix, Pattern>>;
  static constexpr std::uint64_t salt = hash_text(Pattern.view());
};

}  // namespace detail

/// An output has `void write(event const&)`, and may have `start(trace_info const&)` and
/// `finish(trace_info const&)`. The tracer makes one object for each trace that it writes, and uses
/// it from one thread at a time. An exception from it fails that write and no more.
///
/// To write a file, also give it `static constexpr std::string_view suffix` and a constructor from
/// `byte_sink&`. The tracer names, compresses and renames the file.
template <class O>
concept output_policy = detail::takes_events<O> || requires {
  typename O::destinations;
};

}  // namespace TRACELET_ABI
}  // namespace tracelet
