#pragma once

#include <tracelet/output/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {
class summary_writer;
}  // namespace detail

namespace output {

/// A table on stderr: calls, total and self time, and percentiles for each name.
template <std::same_as<void> = void>
struct summary {
  using destinations = detail::type_list<detail::destination<detail::summary_writer>>;
};

}  // namespace output
}  // namespace TRACELET_ABI
}  // namespace tracelet
