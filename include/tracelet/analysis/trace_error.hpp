#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <tracelet/base/text.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {

/// A trace could not be read or written. The message names the file and the cause.
class trace_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What was odd about a trace but did not stop the work, a sentence each.
using trace_notes = std::vector<std::string>;

namespace detail {

/// A path as messages name it.
inline std::string input_name(std::string const& path) {
  return path == "-" ? "standard input" : path;
}

/// `offset` counts uncompressed bytes from 0. `read_trace` adds the file's name.
[[noreturn]] inline void refuse_at(std::uint64_t offset, text_parts cause) {
  std::string message = join({"byte ", decimal(offset), ": ", join(cause)});
  std::replace(message.begin(), message.end(), '\0', '?');  // quoted input must not end `what()`
  throw trace_error(message);
}

/// Adds "what: count", unless there are none.
inline void note_count(trace_notes& notes, std::string_view what, std::uint64_t count) {
  if (count != 0) notes.push_back(join({what, ": ", decimal(count)}));
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
