#pragma once

#include <fmt/core.h>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

/// Whether `path` ends in a dot and `suffix` in either case, before any ".gz".
inline bool has_suffix(std::string_view path, std::string_view suffix) {
  return lower_case(without_suffix(path, ".gz")).ends_with(fmt::format(".{}", suffix));
}

/// In lower case, and without the suffixes of compression, which inputs may have more of.
inline std::string unpacked_name(std::string_view path) {
  std::string name = lower_case(path);
  for (std::string_view const suffix : {".zip", ".zst", ".zstd", ".xz", ".bz2", ".gz"})
    name.resize(without_suffix(name, suffix).size());
  return name;
}

inline bool is_named_as_trace(std::string_view name) {
  // ".profile" is Bazel's.
  auto const suffixes = {"json",    "jsonl",   "ndjson",        "tracelet",
                         "profile", "pftrace", "perfetto-trace"};
  return !name.starts_with('.') && std::any_of(suffixes.begin(), suffixes.end(),
                                               [plain = unpacked_name(name)](char const* suffix) {
                                                 return has_suffix(plain, suffix);
                                               });
}

inline bool is_named_as_archive(std::string_view name) {
  return has_suffix(name, "zip") || has_suffix(name, "tgz") ||
         has_suffix(unpacked_name(name), "tar");
}

/// Whether it is named as a format that has a side file for its tensors.
inline bool may_have_tensor_file(std::string_view path) {
  return has_suffix(path, "json") || has_suffix(path, "tracelet");
}

}  // namespace tracelet::analysis
