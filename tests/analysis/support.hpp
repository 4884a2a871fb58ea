#pragma once

#include <cstdint>
#include <map>
#include <ostream>
#include <string>
#include <string_view>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/event/event_sink.hpp>
#include <vector>

// The reader and the statistics behind plain functions, so that one file compiles them.
namespace support {

tracelet::trace_notes read_text(std::string const& bytes, tracelet::event_sink& sink,
                                tracelet::read_options const& options = {});
/// The message with which `bytes` are refused; empty if they are read.
std::string refusal(std::string const& bytes);
std::string gzip(std::string_view bytes);

struct reading {
  /// As lines of the CSV event table, without its header.
  std::vector<std::string> events;
  std::string notes, details;
  tracelet::trace_info info;
};
reading read(std::string const& bytes);

struct times {
  std::uint64_t calls = 0;
  std::int64_t total_ns = 0, self_ns = 0, min_ns = 0, max_ns = 0;

  bool operator==(times const&) const = default;
  friend std::ostream& operator<<(std::ostream& out, times const& t) {
    return out << t.calls << " calls, total " << t.total_ns << ", self " << t.self_ns;
  }
};
/// An async row's name ends in "~".
using times_by_name = std::map<std::string, times>;

times_by_name summarize(std::string const& bytes, tracelet::summary_options const& options = {});
times_by_name summarize(std::vector<tracelet::event> const& events,
                        tracelet::summary_options const& options = {});

}  // namespace support
