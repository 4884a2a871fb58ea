#pragma once

#include <algorithm>
#include <sstream>
#include <string>
#include <tracelet/analysis/read_trace.hpp>
#include <vector>
#include "analysis/base/forwarding_sink.hpp"

#include "analysis/export/trace/csv_writer.hpp"

namespace tracelet::analysis {

/// All that comes of reading `bytes`, as text: the events with the argument `key`, or with all if
/// it is empty, and the notes or the refusal.
inline std::string outcome_of(std::string const& bytes, read_options const& options,
                              std::string const& key) {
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
  sink.key = key;
  std::istringstream in(bytes);
  try {
    for (std::string const& note : read_trace(in, "file", sink, options)) {
      // A reader does not look at the arguments that are not needed.
      if (!note.starts_with("arguments that")) text.write(note + "\n");
    }
  } catch (trace_error const& error) {
    return error.what();
  }
  return text.text;
}

}  // namespace tracelet::analysis
