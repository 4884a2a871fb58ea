#pragma once

#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/base/status.hpp>

namespace tracelet::cli {

inline void require_written(status const& result) {
  if (!result) throw trace_error(result.message());
}

}  // namespace tracelet::cli
