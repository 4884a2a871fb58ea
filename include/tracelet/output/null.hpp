#pragma once

#include <tracelet/output/concept.hpp>

namespace tracelet::inline TRACELET_ABI::output {

/// Makes the tracer compile to nothing.
struct null {
  using destinations = detail::type_list<>;
};

}
