#pragma once

#include <filesystem>
#include "analysis/base/numbers.hpp"

#include "analysis/base/suffix.hpp"

namespace tracelet::analysis {

inline std::optional<std::int64_t> leading_count(std::string_view text) {
  return parse_number<std::int64_t>(text.substr(0, text.find_first_not_of("0123456789")));
}

/// The last number in a name that follows the word "rank", in any case: "rank3", "Rank_03" or
/// "rank=3".
inline std::optional<std::int64_t> rank_in_name(std::string_view name) {
  auto const is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  std::string const lower = lower_case(name);
  for (std::size_t at = lower.size();
       at != 0 && (at = lower.rfind("rank", at - 1)) != std::string::npos;) {
    bool const is_word =
        at == 0 || !is_letter(lower[at - 1]) || (is_letter(name[at - 1]) && name[at] == 'R');
    std::string_view rest = name.substr(at + 4);
    if (rest.find_first_of("-_.= ") == 0) rest.remove_prefix(1);
    if (auto const rank = leading_count(rest); rank && is_word) return rank;
  }
  return std::nullopt;
}

/// The rank that a trace states, or else that of its file's name, or else that of its folder's.
inline std::optional<std::int64_t> rank_of_trace(trace_info const& info, std::string_view path) {
  if (info.rank >= 0) return info.rank;
  std::filesystem::path const file(path);
  auto const own = rank_in_name(file.filename().string());
  return own ? own : rank_in_name(file.parent_path().filename().string());
}

/// "rank 3", which starts the names of that rank's processes in a merged trace.
inline std::string rank_label(std::int64_t rank) { return "rank " + std::to_string(rank); }

inline std::optional<std::int64_t> rank_of_process(std::string_view name) {
  return name.starts_with("rank ") ? leading_count(name.substr(5)) : std::nullopt;
}

}  // namespace tracelet::analysis
