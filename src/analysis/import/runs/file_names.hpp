#pragma once

#include <fmt/core.h>

#include <filesystem>

#include "analysis/base/suffix.hpp"

// The names that a tracer derives from its output's.

namespace tracelet::analysis {

inline constexpr std::string_view journal_suffix = ".tracelet";
/// Between an output's name and some letters, it names the folder that `record` gathers it in.
inline constexpr std::string_view recording_mark = ".parts-";

/// As "out.json.tracelet" is, and a binary trace "out.tracelet" is not.
inline bool is_named_as_journal(std::string_view path) {
  return path.ends_with(journal_suffix) &&
         is_named_as_trace(
             std::filesystem::path(without_suffix(path, journal_suffix)).filename().string());
}

/// A path with a last mark in front of its extension, such as "out-n2.json" or "out-1234.json.gz".
struct marked_name {
  /// A mark is a dash, `word` and digits.
  marked_name(std::string const& path, std::string_view word) : plain(path) {
    std::filesystem::path const unpacked(without_suffix(path, ".gz"));
    std::size_t const end = unpacked.string().size() - unpacked.extension().string().size();
    std::string_view const stem = std::string_view(path).substr(0, end);
    std::size_t const digits = stem.find_last_not_of("0123456789") + 1;
    if (digits == end || !stem.substr(0, digits).ends_with(fmt::format("-{}", word))) return;
    number = stem.substr(digits);
    plain.erase(digits - word.size() - 1, number.size() + word.size() + 1);
  }

  std::string plain;   // without the mark
  std::string number;  // empty if it has none
};

}  // namespace tracelet::analysis
