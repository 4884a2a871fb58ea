#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <tracelet/event/event_sink.hpp>

#include "subcommand.hpp"

namespace tracelet::inline TRACELET_ABI::cli {

/// -o and --format, for a subcommand that writes a trace.
class output_options {
 public:
  void declare(option_list& options);
  /// Throws if OUT names no format.
  std::string_view suffix() const;
  /// Opens the output for `fill`, which gives it one trace. If that throws, no file is changed.
  void write(std::function<void(event_sink&)> const& fill) const;

 private:
  std::string path_, format_;
};

}
