#pragma once

#include <tracelet/analysis/trace_error.hpp>

#include "analysis/base/library.hpp"

// How the library speaks: it throws, or it tells a listener. It never prints.
namespace tracelet::analysis {

/// The file is sound JSON, but of another kind.
class not_a_trace final : public trace_error {
 public:
  using trace_error::trace_error;
};

/// Compressed data or an archive cannot be unpacked.
class damaged_data final : public trace_error {
 public:
  using trace_error::trace_error;
};

/// A path as messages name it.
inline std::string input_name(std::string const& path) {
  return path == "-" ? "standard input" : path;
}

/// `offset` counts uncompressed bytes from 0. `read_trace` adds the file's name.
template <std::derived_from<trace_error> Error = trace_error>
[[noreturn]] void refuse_at(std::uint64_t offset, std::string_view cause) {
  std::string message = join({"byte ", decimal(offset), ": ", cause});
  std::replace(message.begin(), message.end(), '\0', '?');  // quoted input must not end `what()`
  throw Error(message);
}

/// Adds "what: count", unless there are none.
inline void note_count(trace_notes& notes, std::string_view what, std::uint64_t count) {
  if (count != 0) notes.push_back(join({what, ": ", decimal(count)}));
}

class listener {
 public:
  virtual ~listener() = default;

  virtual void note(std::string_view text) = 0;

  /// For a file of `size` bytes, or 0 if that is unknown: what to call with the bytes read so far.
  /// Any thread may ask.
  virtual std::function<void(std::uint64_t)> progress(std::uint64_t /*size*/) { return {}; }

  /// Each of them is about the file at `path`.
  void notes(std::string const& path, trace_notes const& all) {
    for (std::string const& text : all) note(join({input_name(path), ": ", text}));
  }
};

struct note_list : listener {
  void note(std::string_view text) override { all.emplace_back(text); }

  trace_notes all;
};

}  // namespace tracelet::analysis
