#pragma once

#include <tracelet/output/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace output {

/// Makes the tracer compile to nothing.
struct null {
  using destinations = detail::type_list<>;
};

}  // namespace output
}  // namespace TRACELET_ABI
}  // namespace tracelet
