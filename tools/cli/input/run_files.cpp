#include "input/run_files.hpp"
#include <filesystem>
#include <fstream>
#include <map>
#include <tracelet/analysis/read/binary/reader.hpp>
#include <tracelet/analysis/read/byte_source.hpp>
#include <tracelet/analysis/read/trace_losses.hpp>
#include <tracelet/analysis/value_text.hpp>
#include <tuple>

namespace tracelet::cli {

std::optional<part_of_run> part_at(std::string const& path) {
  struct enough {};
  struct first_details final : event_sink {
    void write(event const& /*e*/) override {}
    void start(trace_info const& info) override {
      if (auto const number = integer_detail(info, part_key)) {
        found = {{info.base_time_ns, member_text(info.details, "host"),
                  member_text(info.details, "pid")},
                 *number,
                 complete_from_ns(info).value_or(0)};
      }
      throw enough();
    }
    std::optional<part_of_run> found;
  } details;

  if (std::error_code ignored; path == "-" || !std::filesystem::is_regular_file(path, ignored))
    return {};
  try {
    std::ifstream in(path, std::ios::binary);
    byte_source source(in, {});
    read_binary(pull_from(source), details);
  } catch (enough const&) {
    return details.found;
  } catch (std::runtime_error const&) {
    // Reading it whole will say what it is.
  }
  return {};
}

std::vector<run_files> join_parts(std::vector<std::string> const& paths, trace_notes& notes) {
  std::map<std::size_t, std::vector<run_files>> by_place;
  std::map<decltype(part_of_run::run), std::multimap<std::int64_t, std::size_t>> rotations;
  for (std::size_t place = 0; place < paths.size(); ++place) {
    if (auto const part = paths.size() > 1 ? part_at(paths[place]) : std::nullopt) {
      rotations[part->run].emplace(part->number, place);
    } else {
      by_place[place].emplace_back(paths[place]);
    }
  }
  for (auto const& [run, parts] : rotations) {
    std::vector<run_files>& joined = by_place[parts.begin()->second];
    std::int64_t last = 0;
    for (auto const& [number, place] : parts) {
      if (!joined.empty() && number == last + 1) {
        joined.back().add_part(paths[place]);
      } else {
        if (!joined.empty())
          notes.push_back(paths[place] +
                          ": the part before this one is missing or given twice, so it is read as "
                          "another trace");
        joined.emplace_back(paths[place]);
      }
      last = number;
    }
  }

  std::vector<run_files> runs;
  for (auto const& [place, joined] : by_place)
    runs.insert(runs.end(), joined.begin(), joined.end());
  return runs;
}

}  // namespace tracelet::cli
