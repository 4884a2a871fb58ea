#pragma once

#include <tracelet/output/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class... Outputs>
struct adapted {
  static_assert((... && output_policy<Outputs>),
                "tracelet: tee, on_demand and longer_than take outputs. An output needs 'void "
                "write(tracelet::event const&)' and a default constructor.");

  using destinations = decltype((type_list<>{} + ... + destinations_t<Outputs>{}));
  static constexpr std::uint64_t salt = type_hash<Outputs...>();
};

template <class... Ds>
type_list<typename Ds::on_demand...> each_on_demand(type_list<Ds...>);
template <std::int64_t Ns, class... Ds>
type_list<typename Ds::template longer_than<Ns>...> each_longer_than(type_list<Ds...>);

}  // namespace detail

namespace output {

/// Several outputs. The first that writes a file takes a given path; the others put their own
/// suffix on it.
template <class... Outputs>
struct tee : detail::adapted<Outputs...> {};

/// Writes only on `dump`.
template <class Output>
struct on_demand : detail::adapted<Output> {
  using destinations = decltype(detail::each_on_demand(detail::destinations_t<Output>{}));
};

/// Leaves out the spans that last `Ns` nanoseconds or less. Other events, and spans that are still
/// open, all pass.
template <std::int64_t Ns, class Output>
struct longer_than : detail::adapted<Output> {
  using destinations = decltype(detail::each_longer_than<Ns>(detail::destinations_t<Output>{}));
};

}  // namespace output
}  // namespace TRACELET_ABI
}  // namespace tracelet
