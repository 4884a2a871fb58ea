#include "analysis/model/selection_text.hpp"

#include <fmt/format.h>

#include <tracelet/base/setting_text.hpp>

#include "analysis/base/numbers.hpp"
#include "analysis/base/plain_text.hpp"
#include "analysis/base/times.hpp"

namespace tracelet::analysis {
namespace {

/// A timestamp may be a bare number: microseconds, as in JSON and in our CSV.
std::optional<std::int64_t> parse_time(std::string_view text, bool is_timestamp) {
  text = trim(text);
  std::string_view const number = text.substr(0, text.find_last_of("0123456789.") + 1);
  std::string_view const unit = trim(text.substr(number.size()));
  // The settings have the units from milliseconds up.
  std::int64_t factor = 0;
  if (is_word(unit, "ns") || text == "0") {
    factor = 1;
  } else if (is_word(unit, "us") || unit == "\xC2\xB5s" || unit == "\xCE\xBCs" ||
             (unit.empty() && is_timestamp)) {
    factor = 1000;
  } else if (!parse_period(fmt::format("1{}", unit), factor)) {
    return std::nullopt;
  }
  int scale = 0;
  for (; factor % 10 == 0; factor /= 10) ++scale;
  auto const parsed = parse_scaled(number, scale);
  if (!parsed || std::abs(*parsed) > INT64_MAX / factor) return std::nullopt;
  return *parsed * factor;
}

void parse_bound(std::string_view given, std::int64_t& time_ns, time_anchor& anchor) {
  if (!trim(given).starts_with('@')) return void(time_ns = parse_duration(given));
  auto const parsed = parse_time(trim(given).substr(1), true);
  if (!parsed) reject(given, "a timestamp, such as @1.5s, or @1500000 in microseconds");
  time_ns = *parsed;
  anchor = time_anchor::zero;
}

constexpr std::string_view group_words[] = {"name", "category", "thread", "process",
                                            "arg:", "step",     "site"};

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

}  // namespace

void reject(std::string_view given, std::string_view expected) {
  throw std::invalid_argument(fmt::format("\"{}\" is not {}", given, expected));
}

std::uint64_t parse_whole_number(std::string_view given) {
  auto const parsed = parse_number<std::uint64_t>(trim(given));
  if (!parsed) reject(given, "a whole number from 0 up");
  return *parsed;
}

std::int64_t parse_duration(std::string_view given) {
  std::int64_t const parsed = parse_time(given, false).value_or(-1);
  if (parsed < 0) reject(given, "a time with a unit, such as 1.5s, 200ms, 30us or 5ns");
  return parsed;
}

argument_value parse_argument_value(std::string_view given) {
  std::size_t const sign = given.find('=');
  if (sign == given.npos || trim(given.substr(0, sign)).empty())
    reject(given, "KEY=VALUE, such as rid=20");
  return {std::string(trim(given.substr(0, sign))), std::string(trim(given.substr(sign + 1)))};
}

void parse_grouping(std::string_view given, summary_options& into) {
  std::vector<group_key> keys;
  for (std::size_t from = 0, to = 0; to != std::string_view::npos; from = to + 1) {
    to = given.find(',', from);
    std::string_view const item = given.substr(from, to - from);
    if (auto const key = parse_group_key(item)) {
      keys.push_back(*key);
    } else if (!keys.empty() && keys.back().by == group_by::argument) {
      keys.back().argument += fmt::format(",{}", item);  // a key may hold a comma
    } else {
      reject(item, "one of name, category, thread, process, step, site, arg:KEY");
    }
  }
  into.by = keys[0].by;
  into.argument = keys[0].argument;
  into.then_by.assign(keys.begin() + 1, keys.end());
}

std::vector<std::string> parse_lists(std::vector<std::string> const& lists, bool are_globs) {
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

void window_text::from(std::string_view given) {
  parse_bound(given, window_.from_ns, window_.from_anchor);
}

void window_text::to(std::string_view given) {
  parse_bound(given, window_.to_ns, window_.to_anchor);
}

time_window window_text::get() const {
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

std::string options_text(summary_options const& selection) {
  std::string text;
  auto const add = [&](std::string_view option, std::vector<std::string> const& items) {
    if (!items.empty())
      text += fmt::format(" {} {}", option, shell_word(fmt::to_string(fmt::join(items, ","))));
  };
  auto const add_bound = [&](std::string_view option, std::int64_t time_ns, time_anchor anchor) {
    add(option, {timestamp_text(time_ns).substr(anchor == time_anchor::zero ? 0 : 1)});
  };
  std::vector<std::string> keys;
  for (group_key const& key : keys_of(selection))
    keys.push_back(
        fmt::format("{}{}", group_words[static_cast<std::size_t>(key.by)], key.argument));
  if (keys != std::vector<std::string>{"name"}) add("--by", keys);
  add("--name", selection.names);
  add("--category", selection.categories);
  for (auto const& [key, value] : selection.where) add("--where", {join({key, "=", value})});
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

}  // namespace tracelet::analysis
