#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tracelet/analysis/read/numbers.hpp>
#include <tracelet/event/event.hpp>

#include "common/library.hpp"

namespace tracelet::cli {

inline std::optional<std::int64_t> leading_count(std::string_view text) {
  return parse_integer<std::int64_t>(text.substr(0, text.find_first_not_of("0123456789")));
}

/// The rank that a trace states, or else that of a file name such as "trace-train-rank3.json".
inline std::optional<std::int64_t> rank_of_trace(trace_info const& info, std::string_view path) {
  if (info.rank >= 0) return info.rank;
  path.remove_prefix(path.find_last_of("/\\") + 1);
  std::size_t const at = path.rfind("rank");
  bool const is_word = at == 0 || (at != std::string_view::npos &&
                                   std::string_view("-_.").find(path[at - 1]) != path.npos);
  return is_word ? leading_count(path.substr(at + 4)) : std::nullopt;
}

/// "rank 3", which starts the names of that rank's processes in a merged trace.
inline std::string rank_label(std::int64_t rank) { return "rank " + std::to_string(rank); }

inline std::optional<std::int64_t> rank_of_process(std::string_view name) {
  return name.starts_with("rank ") ? leading_count(name.substr(5)) : std::nullopt;
}

}  // namespace tracelet::cli
