#pragma once

#include <algorithm>
#include <sstream>
#include <string>
#include <tracelet/analysis/read/forwarding_sink.hpp>
#include <vector>

#include "output/csv_writer.hpp"
#include "read/command_parts.hpp"

namespace tracelet::cli {

/// All that comes of reading `bytes`, as text: the events with the arguments that are needed, and
/// the notes or the refusal.
inline std::string outcome_of(std::string const& bytes, read_options const& options,
                              reader_parts const& parts) {
  struct needed_only final : forwarding_sink {
    using forwarding_sink::forwarding_sink;
    void write(event const& e) override {
      field const* const kept = key.empty() ? nullptr : e.find(key);
      event less = e;
      if (!key.empty()) less.args = kept != nullptr ? whole_value(e.args, *kept) : field_list();
      forwarding_sink::write(less);
    }
    std::string key;
  };
  string_sink text;
  csv_writer writer(text);
  needed_only sink(writer);
  if (options.needed_args) sink.key = options.needed_args->at(0);
  std::istringstream in(bytes);
  try {
    for (std::string const& note : read_with_parts(in, "file", sink, options, parts))
      text.write(note + "\n");
  } catch (trace_error const& error) {
    return error.what();
  }
  return text.text;
}

}  // namespace tracelet::cli
