#include "common/options.hpp"

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <tracelet/analysis/read/numbers.hpp>
#include <tracelet/io/file_sink.hpp>
#include <utility>

#include "common/plain_text.hpp"

namespace tracelet::cli {
namespace {

[[noreturn]] void reject(std::string_view given, std::string_view expected) {
  throw std::invalid_argument(join({"\"", given, "\" is not ", expected}));
}

/// A timestamp may be a bare number: microseconds, as in JSON and in our CSV.
std::optional<std::int64_t> parse_time(std::string_view text, bool is_timestamp) {
  struct unit {
    std::string_view name;
    int decimals;
    std::int64_t factor = 1;
  };
  constexpr unit units[] = {{"ns", 0},      {"us", 3}, {"\xC2\xB5s", 3}, {"\xCE\xBCs", 3},
                            {"ms", 6},      {"s", 9},  {"min", 9, 60},   {"m", 9, 60},
                            {"h", 9, 3600}, {"", 3}};
  text = trim(text);
  unit const& found = *std::find_if(std::begin(units), std::end(units),
                                    [&](unit const& u) { return text.ends_with(u.name); });
  if (found.name.empty() && !is_timestamp && text != "0") return std::nullopt;
  auto const parsed =
      parse_scaled(trim(text.substr(0, text.size() - found.name.size())), found.decimals);
  if (!parsed || std::abs(*parsed) > INT64_MAX / found.factor) return std::nullopt;
  return *parsed * found.factor;
}

option_list::parser bound_into(std::int64_t& time_ns, time_anchor& anchor) {
  return [&time_ns, &anchor](std::string const& given) {
    if (!trim(given).starts_with('@')) return time_into(time_ns)(given);
    auto const parsed = parse_time(trim(given).substr(1), true);
    if (!parsed) reject(given, "a timestamp, such as @1.5s, or @1500000 in microseconds");
    time_ns = *parsed;
    anchor = time_anchor::zero;
  };
}

constexpr std::string_view group_words[] = {"name",    "category", "thread",
                                            "process", "arg:",     "step"};

std::optional<group_key> parse_group_key(std::string_view text) {
  text = trim(text);
  if (text.starts_with("arg:")) {
    return text != "arg:"
               ? std::optional(group_key{group_by::argument, std::string(text.substr(4))})
               : std::nullopt;
  }
  auto const* const found = std::find(std::begin(group_words), std::end(group_words), text);
  if (found == std::end(group_words)) return std::nullopt;
  return group_key{static_cast<group_by>(found - group_words)};
}

void parse_grouping(std::string_view given, summary_options& into) {
  std::vector<group_key> keys;
  for (std::size_t from = 0, to = 0; to != std::string_view::npos; from = to + 1) {
    to = given.find(',', from);
    std::string_view const item = given.substr(from, to - from);
    if (auto const key = parse_group_key(item)) {
      keys.push_back(*key);
    } else if (!keys.empty() && keys.back().by == group_by::argument) {
      keys.back().argument += join({",", item});  // a key may hold a comma
    } else {
      reject(item, "one of name, category, thread, process, step, arg:KEY");
    }
  }
  into.by = keys[0].by;
  into.argument = keys[0].argument;
  into.then_by.assign(keys.begin() + 1, keys.end());
}

/// The items between commas. In a glob, one may be escaped or in a set.
std::vector<std::string> items_of(std::vector<std::string> const& lists, bool are_globs) {
  std::vector<std::string> items;
  for (std::string_view const list : lists) {
    for (std::size_t from = 0, at = 0; at <= list.size();) {
      if (at < list.size() && list[at] != ',') {
        at += are_globs ? std::max<std::size_t>(glob_element(list.substr(at)), 1) : 1;
        continue;
      }
      items.emplace_back(trim(list.substr(from, at - from)));
      from = ++at;
    }
  }
  return items;
}

}  // namespace

option_list::parser text_into(std::string& text) {
  return [&text](std::string const& given) { text = given; };
}

option_list::parser path_into(std::string& path) {
  return [&path](std::string const& given) { path = with_home(given).view(); };
}

option_list::parser choice_into(std::string& choice, std::vector<std::string> allowed) {
  return [&choice, allowed = std::move(allowed)](std::string const& given) {
    if (std::find(allowed.begin(), allowed.end(), given) == allowed.end()) {
      std::string list;
      for (std::string const& name : allowed) list += (list.empty() ? "one of " : ", ") + name;
      reject(given, list);
    }
    choice = given;
  };
}

option_list::parser count_into(std::uint64_t& count) {
  return [&count](std::string const& given) {
    auto const parsed = parse_integer<std::uint64_t>(trim(given));
    if (!parsed) reject(given, "a whole number from 0 up");
    count = *parsed;
  };
}

option_list::parser real_into(double& number, double least, double most) {
  return [&number, least, most](std::string const& given) {
    auto const parsed = parse_real(trim(given));
    if (!parsed || !(*parsed >= least && *parsed <= most)) {
      char range[80];
      std::snprintf(range, sizeof range, "a number from %g to %g", least, most);
      reject(given, range);
    }
    number = *parsed;
  };
}

option_list::parser percent_into(double& percent, double most) {
  return [&percent, most](std::string const& given) {
    real_into(percent, 0, most)(std::string(without_suffix(trim(given), "%")));
  };
}

option_list::parser time_into(std::int64_t& time_ns) {
  return [&time_ns](std::string const& given) {
    auto const parsed = parse_time(given, false);
    if (!parsed || *parsed < 0)
      reject(given, "a time with a unit, such as 1.5s, 200ms, 30us or 5ns");
    time_ns = *parsed;
  };
}

void window_options::declare(option_list& options) {
  options.value(
      {"--from", "TIME",
       "Start this long after the first event, such as 1.5s or 20ms, or at the timestamp @TIME"},
      bound_into(window_.from_ns, window_.from_anchor));
  options.value({"--to", "TIME", "End this long after the first event, or at @TIME"},
                bound_into(window_.to_ns, window_.to_anchor));
  options.value({"--last", "TIME", "Take only this much before the trace's end"},
                time_into(last_ns_));
}

time_window window_options::get() const {
  if (last_ns_ >= 0) {
    if (window_ != time_window()) throw std::invalid_argument("choose --last, or --from and --to");
    if (last_ns_ == 0) throw std::invalid_argument("--last must be more than 0");
    return {.from_ns = -last_ns_, .from_anchor = time_anchor::end};
  }
  if (window_.from_anchor == window_.to_anchor && window_.to_ns <= window_.from_ns) {
    throw std::invalid_argument("--to must be after --from");
  }
  return window_;
}

void name_option::declare(option_list& options) {
  options.values({"--name", "GLOBS", "Count only the names that match, such as 'conv*,-*_debug'"},
                 lists_);
}

std::vector<std::string> name_option::get() const { return items_of(lists_, true); }

void selection_options::declare(option_list& options) {
  names_.declare(options);
  options.values({"--category", "A,B", "Take only these categories, before nesting"},
                 category_lists_);
  window_.declare(options);
  options.value({"--skip-steps", "N", "Leave out the first N steps, as warm-up"},
                count_into(selection_.skip_steps));
}

summary_options selection_options::get() const {
  summary_options result = selection_;
  result.window = window_.get();
  result.categories = items_of(category_lists_, false);
  result.names = names_.get();
  return result;
}

void grouping_options::declare(option_list& options) {
  options.value(
      {"--by", "A,B", "Group by name (default), category, thread, process, step or arg:KEY"},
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

std::string options_text(summary_options const& selection) {
  std::string text;
  auto const add = [&](std::string_view option, std::vector<std::string> const& items) {
    std::string list;
    for (std::string const& item : items) list += join({&item == items.data() ? "" : ",", item});
    if (!items.empty()) text += join({" ", option, " ", shell_word(list)});
  };
  auto const add_bound = [&](std::string_view option, std::int64_t time_ns, time_anchor anchor) {
    add(option, {timestamp_text(time_ns).substr(anchor == time_anchor::zero ? 0 : 1)});
  };
  std::vector<std::string> keys;
  for (group_key const& key : keys_of(selection))
    keys.push_back(join({group_words[static_cast<std::size_t>(key.by)], key.argument}));
  if (keys != std::vector<std::string>{"name"}) add("--by", keys);
  add("--name", selection.names);
  add("--category", selection.categories);
  time_window const& window = selection.window;
  if (window.from_anchor == time_anchor::end) {
    add_bound("--last", -window.from_ns, time_anchor::end);
  } else if (window.from_ns != 0 || window.from_anchor == time_anchor::zero) {
    add_bound("--from", window.from_ns, window.from_anchor);
  }
  if (window.to_ns != INT64_MAX) add_bound("--to", window.to_ns, window.to_anchor);
  if (selection.skip_steps != 0) add("--skip-steps", {std::to_string(selection.skip_steps)});
  if (selection.skip_calls != 0) add("--skip", {std::to_string(selection.skip_calls)});
  if (selection.fold_steps) text += " --fold-steps";
  return std::string(trim(text));
}

}  // namespace tracelet::cli
