#pragma once

#include <fmt/chrono.h>

#include <filesystem>
#include <map>

#include "analysis/export/trace/convert.hpp"

namespace tracelet::analysis {

/// Keeps pieces of traces in a folder, and removes its oldest to stay within a size.
class incident_folder {
 public:
  incident_folder(std::string path, std::uintmax_t most_bytes, listener& out)
      : path_(std::move(path)), most_bytes_(most_bytes), out_(&out) {
    std::error_code error;
    std::filesystem::create_directories(path_, error);
    if (error) throw trace_error(fmt::format("{}: {}", path_.string(), error.message()));
  }

  /// `moment_ns` counts from the Unix epoch, and names the file. Returns its path, or nothing if it
  /// alone is too large.
  std::optional<std::string> save(trace_input& input, time_window window, std::int64_t moment_ns,
                                  std::int64_t pid) const {
    constexpr std::int64_t second = 1'000'000'000;
    std::string const stem =
        fmt::format("{}{:%Y%m%d-%H%M%S}-{:03}-{}", prefix, fmt::localtime(moment_ns / second),
                    moment_ns % second / 1'000'000, pid);
    std::filesystem::path file = path_ / fmt::format("{}{}", stem, suffix);
    for (int number = 2; std::filesystem::exists(file); ++number)
      file = path_ / fmt::format("{}-{}{}", stem, number, suffix);
    trace_target{file.string(), suffix.substr(1)}.write(
        [&](event_sink& sink) { read_window(input, window, sink); }, {}, *out_);
    if (std::filesystem::file_size(file) > most_bytes_) {
      std::filesystem::remove(file);
      out_->notes(file.string(), {"not saved, since it alone is larger than --keep"});
      return std::nullopt;
    }
    remove_oldest();
    return file.string();
  }

 private:
  static constexpr std::string_view prefix = "slow-", suffix = ".tracelet";

  static bool is_own(std::string_view name) {
    return name.starts_with(prefix) && name.ends_with(suffix) &&
           name.find_first_not_of("0123456789-", prefix.size()) == name.size() - suffix.size();
  }

  /// Another watcher may be doing the same.
  void remove_oldest() const {
    std::multimap<std::filesystem::file_time_type, std::filesystem::path, std::greater<>> by_age;
    std::error_code gone;
    for (auto const& entry : std::filesystem::directory_iterator(path_)) {
      if (is_own(entry.path().filename().string()))
        by_age.emplace(entry.last_write_time(gone), entry.path());
    }
    std::uintmax_t bytes = 0;
    for (auto const& [changed, file] : by_age) {
      std::uintmax_t const size = std::filesystem::file_size(file, gone);
      bytes += gone ? 0 : size;
      if (bytes > most_bytes_ && std::filesystem::remove(file, gone))
        out_->notes(file.string(), {"removed, to stay within --keep"});
    }
  }

  std::filesystem::path path_;
  std::uintmax_t most_bytes_;
  listener* out_;
};

}  // namespace tracelet::analysis
