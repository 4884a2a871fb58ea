#include "common/options.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <stdexcept>
#include <tracelet/io/file_sink.hpp>
#include "analysis/base/numbers.hpp"

#include "analysis/base/plain_text.hpp"

namespace tracelet::cli {

option_list::parser text_into(std::string& text) {
  return [&text](std::string const& given) { text = given; };
}

option_list::parser path_into(std::string& path) {
  return [&path](std::string const& given) { path = with_home(given).view(); };
}

option_list::parser choice_into(std::string& choice, std::vector<std::string> allowed) {
  return [&choice, allowed = std::move(allowed)](std::string const& given) {
    if (std::find(allowed.begin(), allowed.end(), given) == allowed.end())
      reject(given, fmt::format("one of {}", fmt::join(allowed, ", ")));
    choice = given;
  };
}

option_list::parser count_into(std::uint64_t& count) {
  return [&count](std::string const& given) { count = parse_whole_number(given); };
}

option_list::parser real_into(double& number, double least, double most) {
  return [&number, least, most](std::string const& given) {
    auto const parsed = parse_real(trim(given));
    if (!parsed || !(*parsed >= least && *parsed <= most))
      reject(given, fmt::format("a number from {:g} to {:g}", least, most));
    number = *parsed;
  };
}

option_list::parser percent_into(double& percent, double most) {
  return [&percent, most](std::string const& given) {
    real_into(percent, 0, most)(std::string(without_suffix(trim(given), "%")));
  };
}

option_list::parser time_into(std::int64_t& time_ns) {
  return [&time_ns](std::string const& given) { time_ns = parse_duration(given); };
}

void window_options::declare(option_list& options) {
  options.value(
      {"--from", "TIME",
       "Start this long after the first event, such as 1.5s or 20ms, or at the timestamp @TIME"},
      [this](std::string const& given) { from(given); });
  options.value({"--to", "TIME", "End this long after the first event, or at @TIME"},
                [this](std::string const& given) { to(given); });
  options.value({"--last", "TIME", "Take only this much before the trace's end"},
                [this](std::string const& given) { last(given); });
}

void name_option::declare(option_list& options) {
  options.values({"--name", "GLOBS", "Count only the names that match, such as 'conv*,-*_debug'"},
                 lists_);
}

std::vector<std::string> name_option::get() const { return parse_lists(lists_, true); }

void selection_options::declare(option_list& options) {
  names_.declare(options);
  options.values({"--category", "A,B", "Take only these categories, before nesting"},
                 category_lists_);
  options.values(
      {"--where", "KEY=VALUE", "Count only the spans with this argument, such as rid=20"},
      arguments_);
  window_.declare(options);
  options.value({"--skip-steps", "N", "Leave out the first N steps, as warm-up"},
                count_into(selection_.skip_steps));
}

summary_options selection_options::get() const {
  summary_options result = selection_;
  result.window = window_.get();
  result.categories = parse_lists(category_lists_, false);
  result.names = names_.get();
  for (std::string const& given : arguments_) result.where.push_back(parse_argument_value(given));
  return result;
}

void grouping_options::declare(option_list& options) {
  options.value(
      {"--by", "A,B", "Group by name (default), category, thread, process, step, site or arg:KEY"},
      [this](std::string const& given) { parse_grouping(given, selection_); });
  selection_options::declare(options);
  options.value({"--skip", "N", "Leave out each name's first N calls, as warm-up"},
                count_into(selection_.skip_calls));
  options.flag("--fold-steps", "Read ProfilerStep#7 and the like as ProfilerStep*",
               selection_.fold_steps);
  options.flag("--device-time",
               "Count the time of kernels and copies, under the spans that launched them",
               device_time_);
  options.value({"--jobs", "N", "Read this many files at once (default: one for each core)"},
                count_into(jobs_));
}

std::string grouping_options::text() const {
  return options_text(get()) + (device_time_ ? " --device-time" : "");
}

}  // namespace tracelet::cli
