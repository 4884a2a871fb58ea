#pragma once

#include <string_view>
#include <tracelet/base/text_buffer.hpp>
#include <tracelet/base/time_stamp.hpp>
#include <tracelet/output/file_name.hpp>
#include <tracelet/platform/process.hpp>
#include <tracelet/record/blueprint.hpp>

// From a pattern such as "trace-{pid}.json" to a path.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::string_view default_name = "trace-{program}-{time}-{pid}";

/// Puts a word and a number in front of the extension: "a.json.gz" may become "a-rank2.json.gz".
TRACELET_DETAIL_COLD inline text_buffer numbered_path(std::string_view path, std::string_view word,
                                                      std::uint64_t number) {
  std::string_view const plain = without_suffix(path, ".gz");
  std::size_t const name = folder_of(plain).size();
  std::size_t dot = plain.size();
  while (dot > name && plain[--dot] != '.') continue;
  if (dot == name) dot = plain.size();
  return {{path.data(), dot}, "-", word, decimal(number), {path.data() + dot, path.size() - dot}};
}

/// What a pattern's fields stand for.
struct name_fields {
  std::int64_t time_ns, rank;
  std::uint64_t pid, number;
};

TRACELET_DETAIL_COLD inline text_buffer expand_pattern(std::string_view pattern,
                                                       name_fields const& fields) {
  char program[256];
  char host[256];
  time_stamp const time(static_cast<std::uint64_t>(fields.time_ns) / 1'000'000'000);
  decimal const pid(fields.pid);
  decimal const rank(fields.rank > 0 ? static_cast<std::uint64_t>(fields.rank) : 0);
  decimal const number(fields.number);
  text_parts const keys = {"{program}", "{host}", "{pid}", "{rank}", "{time}", "{n}"};
  std::string_view const values[] = {
      platform::program_name(program), platform::host_name(host), pid, rank, time, number};

  text_buffer path;
  for (std::size_t at = 0; at < pattern.size();) {
    std::size_t const key = find_prefix({pattern.data() + at, pattern.size() - at}, keys);
    if (key == keys.size()) {
      ++at;
      continue;
    }
    path.append({{pattern.data(), at}, safe_name(values[key])});
    pattern.remove_prefix(at + keys.begin()[key].size());
    at = 0;
  }
  path.append({pattern});
  return path;
}

/// The pattern of `output`. `given` is one from the program or the environment, or empty; it is for
/// `first`, the tracer's first file output, and the others put their own suffix on it.
TRACELET_DETAIL_COLD inline text_buffer pattern_for(std::string_view given,
                                                    output_spec const& output,
                                                    output_spec const& first) {
  bool const is_own = &output == &first || (given.empty() && !output.pattern.empty());
  if (given.empty()) given = is_own ? output.pattern : first.pattern;
  if (!is_own && platform::is_stream(text_buffer{given}.c_str())) given = {};
  if (given.empty() || platform::is_separator(given.back())) {
    return {given, default_name, output.suffix};
  }
  if (is_own) return {given};
  std::string_view const plain = without_suffix(given, ".gz");
  return {without_suffix(plain, first.suffix), output.suffix,
          plain.size() != given.size() ? ".gz" : ""};
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
