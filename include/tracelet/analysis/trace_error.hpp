#pragma once

#include <stdexcept>
#include <string>
#include <tracelet/base/settings.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_READING_ABI {

/// A trace could not be read or written. The message names the file and the cause.
class trace_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What was odd about a trace but did not stop the work, a sentence each.
using trace_notes = std::vector<std::string>;

}  // namespace TRACELET_READING_ABI
}  // namespace tracelet
