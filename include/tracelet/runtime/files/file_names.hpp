#pragma once

#include <string>
#include <string_view>
#include <tracelet/base/time_stamp.hpp>
#include <tracelet/io/say.hpp>
#include <tracelet/output/file_name.hpp>
#include <tracelet/platform/process.hpp>
#include <tracelet/record/layout.hpp>
#include <tracelet/runtime/files/name_claims.hpp>
#include <tracelet/runtime/setup.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

constexpr bool contains(std::string_view text, std::string_view part) noexcept {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text.starts_with(part)) return true;
  }
  return false;
}

constexpr std::string_view without_suffix(std::string_view text, std::string_view suffix) noexcept {
  if (text.ends_with(suffix)) text.remove_suffix(suffix.size());
  return text;
}

/// Puts `mark` in front of the extension: "a.json.gz" becomes "a-2.json.gz".
TRACELET_DETAIL_COLD inline std::string marked_path(std::string_view path, std::string_view mark) {
  std::string_view const plain = without_suffix(path, ".gz");
  std::size_t const name = plain.find_last_of("/\\") + 1;
  std::size_t dot = plain.rfind('.');
  if (dot == std::string_view::npos || dot <= name) dot = plain.size();
  return join({{path.data(), dot}, "-", mark, {path.data() + dot, path.size() - dot}});
}

/// What a pattern's fields stand for.
struct name_fields {
  std::int64_t time_ns, rank;
  std::uint64_t pid, number;
};

TRACELET_DETAIL_COLD inline std::string expand_pattern(std::string_view pattern,
                                                       name_fields const& fields) {
  char program[256];
  char host[256];
  std::string const time = time_stamp(static_cast<std::uint64_t>(fields.time_ns) / 1'000'000'000);
  decimal const pid(fields.pid);
  decimal const rank(fields.rank > 0 ? static_cast<std::uint64_t>(fields.rank) : 0);
  decimal const number(fields.number);
  constexpr std::string_view keys[] = {"{program}", "{host}", "{pid}", "{rank}", "{time}", "{n}"};
  std::string_view const values[] = {
      platform::program_name(program), platform::host_name(host), pid, rank, time, number};

  std::string path;
  while (!pattern.empty()) {
    std::size_t key = 0;
    while (key < 6 && !pattern.starts_with(keys[key])) ++key;
    path.append(key < 6 ? safe_name(values[key]) : std::string(1, pattern[0]));
    pattern.remove_prefix(key < 6 ? keys[key].size() : 1);
  }
  return path;
}

/// Chooses the paths of a tracer's files, so that none replaces another of this run.
class file_names {
 public:
  /// One write's wishes.
  struct request {
    /// From `dump`, and then meant exactly. Otherwise the environment's or `set_output`'s, or
    /// empty.
    std::string_view given;
    bool is_exact;
    /// The pattern was chosen before a fork, so the parent uses it too.
    bool is_inherited;
    /// The pattern's plain name is kept for another file.
    bool is_numbered;
    name_fields fields;
    std::int64_t began_ns;  // the trace, by the wall clock
  };

  /// `first` is the tracer's first file output.
  TRACELET_DETAIL_COLD std::string choose(request const& wish, output_spec const& output,
                                          output_spec const& first) {
    std::string const pattern = pattern_for(wish.given, output, first);
    std::string path = expand_pattern(pattern, wish.fields);
    check(pattern, path);
    if (platform::is_stream(path)) return path;
    // Whoever leaves part of the name to the clock does not mean to replace a file.
    if (wish.is_exact && !contains(pattern, "{time}")) {
      claims.insist(path);
      return path;
    }

    decimal const rank(static_cast<std::uint64_t>(wish.fields.rank));
    if (wish.fields.rank >= 0 && !contains(pattern, "{rank}") && !names_rank(pattern, rank) &&
        (!contains(pattern, "{pid}") || contains(pattern, default_name))) {
      path = marked_path(path, join({"rank", rank}));
    }
    if (wish.is_inherited && !contains(pattern, "{pid}")) {
      path = marked_path(path, decimal(wish.fields.pid));
    }
    if (wish.is_numbered && !contains(pattern, "{n}")) {
      path = marked_path(path, join({"n", decimal(wish.fields.number)}));
    }
    std::string free = path;
    for (std::uint64_t n = 2; !claims.reserve(free, wish.began_ns); ++n) {
      free = marked_path(path, decimal(n));
    }
    return free;
  }

  name_claims claims;

 private:
  static constexpr std::string_view default_name = "trace-{program}-{time}-{pid}";

  TRACELET_DETAIL_COLD static std::string pattern_for(std::string_view given,
                                                      output_spec const& output,
                                                      output_spec const& first) {
    bool const is_own = &output == &first || (given.empty() && !output.pattern.empty());
    if (given.empty()) given = is_own ? output.pattern : first.pattern;
    if (!is_own && platform::is_stream(std::string(given))) given = {};
    if (given.empty() || platform::ends_with_separator(given)) {
      return join({given, default_name, output.suffix});
    }
    if (is_own) return std::string(given);
    std::string_view const plain = without_suffix(given, ".gz");
    return join({without_suffix(plain, first.suffix), output.suffix,
                 plain.size() != given.size() ? ".gz" : ""});
  }

  /// As a name from `trace_file_name` does.
  static bool names_rank(std::string_view pattern, std::string_view rank) {
    return contains(pattern, join({"rank", rank, "."}));
  }

  /// Each warning is given once.
  TRACELET_DETAIL_COLD void check(std::string_view pattern, std::string& path) {
    if (contains(path, "{") && !std::exchange(warned_of_field_, true)) {
      say({pattern,
           TRACELET_DETAIL_TEXT(" has an unknown field, which stays as it is. The fields are "
                                "{program}, {host}, {pid}, {rank}, {time} and {n}.")});
    }
    if (!TRACELET_DETAIL_ZLIB && path.ends_with(".gz")) {
      if (!std::exchange(warned_of_gzip_, true)) {
        say({path,
             TRACELET_DETAIL_TEXT(" is written plain, without .gz: to compress it, build with "
                                  "-DTRACELET_ZLIB and -lz")});
      }
      path.resize(path.size() - 3);
    }
  }

  bool warned_of_field_ = false, warned_of_gzip_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
