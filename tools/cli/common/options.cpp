#include "common/options.hpp"
#include <tracelet/io/file_sink.hpp>
#include <tracelet/stats/span_totals.hpp>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <stdexcept>
#include <tracelet/analysis/read/numbers.hpp>
#include <utility>

#include "common/console.hpp"
#include "common/plain_text.hpp"
#include "table/table_options.hpp"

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

void parse_grouping(std::string const& given, summary_options& into) {
  constexpr std::pair<std::string_view, group_by> names[] = {{"name", group_by::name},
                                                             {"category", group_by::category},
                                                             {"thread", group_by::thread},
                                                             {"process", group_by::process}};
  for (auto const& [name, by] : names) {
    if (given == name) {
      into.by = by;
      return;
    }
  }
  if (!given.starts_with("arg:") || given == "arg:") {
    throw std::invalid_argument(
        join({"\"", given, "\" is not one of name, category, thread, process, arg:KEY"}));
  }
  into.by = group_by::argument;
  into.argument = given.substr(given.find(':') + 1);
}

table_format format_named(std::string const& name) {
  if (name == "csv") return table_format::csv;
  if (name == "json") return table_format::json;
  if (name == "markdown") return table_format::markdown;
  return wants_colour() ? table_format::terminal : table_format::text;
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

void selection_options::declare(option_list& options) {
  options.value({"--by", "WHAT", "Group by name (default), category, thread, process or arg:KEY"},
                [this](std::string const& given) { parse_grouping(given, selection_); });
  options.values({"--category", "A,B", "Take only these categories, before nesting"},
                 category_lists_);
  window_.declare(options);
  options.value({"--skip", "N", "Leave out each name's first N calls, as warm-up"},
                count_into(selection_.skip_calls));
  options.flag("--fold-steps", "Read ProfilerStep#7 and the like as ProfilerStep*",
               selection_.fold_steps);
}

summary_options selection_options::get() const {
  summary_options result = selection_;
  result.window = window_.get();
  for (std::string_view const list : category_lists_) {
    for (std::size_t from = 0, to = 0; to != std::string_view::npos; from = to + 1) {
      to = list.find(',', from);
      result.categories.emplace_back(trim(list.substr(from, to - from)));
    }
  }
  return result;
}

void format_option::declare(option_list& options) {
  options.value({"--format", "FORMAT", "text (default), csv, json or markdown"},
                choice_into(format_, {"text", "csv", "json", "markdown"}));
}

bool format_option::for_people() const { return is_for_people(format_named(format_)); }

void format_option::print(std::span<table const> tables) const {
  if (std::any_of(tables.begin(), tables.end(), std::mem_fn(&table::is_saturated)))
    print_note(saturated_note);
  write_tables(standard_output(), tables, format_named(format_));
}

void format_option::print(table result, std::vector<std::string> const& findings) const {
  for (std::string const& line : findings) {
    if (!for_people()) print_note(line);
    result.footnote += join({result.footnote.empty() ? "" : "\n", printable(line)});
  }
  print({&result, 1});
}

void order_options::declare(option_list& options) {
  options.value({"--sort", "COLUMN", "Sort by this column: numbers largest first, text from A"},
                text_into(column_));
  options.flag("--reverse", "Sort the other way", reverse_);
  options.value({"--top", "N", "Print only the first N rows"}, count_into(top_));
}

std::vector<std::size_t> order_options::ranking(table const& rows,
                                                std::string const& default_column) const {
  if (column_.empty() && default_column.empty()) {
    std::vector<std::size_t> order(rows.rows.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    if (reverse_) std::reverse(order.begin(), order.end());
    return order;
  }
  std::optional<std::size_t> const at = rows.find(column_.empty() ? default_column : column_);
  if (!at) {
    std::string known;
    for (column const& c : rows.columns) known += join({known.empty() ? "" : ", ", c.member});
    throw std::invalid_argument(join({"--sort: \"", column_, "\" is not one of ", known}));
  }
  return rows.ranking(*at, rows.columns[*at].holds<std::string>() == reverse_);
}

std::size_t order_options::top() const noexcept {
  return static_cast<std::size_t>(std::min<std::uint64_t>(top_, SIZE_MAX));
}

void order_options::apply(table& rows, std::string const& default_column) const {
  std::vector<std::size_t> order = ranking(rows, default_column);
  order.resize(std::min(order.size(), top()));
  rows.select(order);
}

}  // namespace tracelet::cli
