#include "table/table_options.hpp"

#include <fmt/core.h>

#include <iterator>
#include <numeric>
#include <stdexcept>
#include <tracelet/stats/span_totals.hpp>

#include "analysis/base/plain_text.hpp"
#include "common/console.hpp"
#include "common/options.hpp"

namespace tracelet::cli {
namespace {

table_format format_named(std::string const& name) {
  if (name == "csv") return table_format::csv;
  if (name == "json") return table_format::json;
  if (name == "markdown") return table_format::markdown;
  return wants_colour() ? table_format::terminal : table_format::text;
}

}  // namespace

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
    result.footnote += fmt::format("{}{}", result.footnote.empty() ? "" : "\n", printable(line));
  }
  print({&result, 1});
}

void format_option::print_more(table const& rows, bool is_first) const {
  string_sink all;
  write_tables(all, {&rows, 1}, format_named(format_));
  std::string_view rest = all.text;
  int const heading_lines = format_ == "csv" ? 1 : format_ == "markdown" ? 2 : 0;
  for (int line = 0; line < heading_lines && !is_first; ++line) take_until(rest, '\n');
  standard_output().write(rest);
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
    for (column const& c : rows.columns)
      known += fmt::format("{}{}", known.empty() ? "" : ", ", c.member);
    throw std::invalid_argument(fmt::format("--sort: \"{}\" is not one of {}", column_, known));
  }
  return rows.ranking(*at, rows.columns[*at].holds<std::string>() == reverse_);
}

std::size_t order_options::top() const noexcept {
  return static_cast<std::size_t>(std::min<std::uint64_t>(top_, SIZE_MAX));
}

table order_options::take(std::size_t count,
                          std::function<table(std::size_t, std::size_t)> const& make,
                          std::string const& sorted_by) const {
  bool const is_sorted = column_.empty() && !reverse_;
  if (is_sorted) return make(0, std::min(count, top()));
  std::size_t const batch = std::max<std::size_t>(std::min(top(), count), 4096);
  table best = make(0, 0);
  for (std::size_t from = 0; from < count; from += batch) {
    table more = make(from, std::min(from + batch, count));
    std::move(more.rows.begin(), more.rows.end(), std::back_inserter(best.rows));
    apply(best, sorted_by);
  }
  return best;
}

void order_options::apply(table& rows, std::string const& default_column) const {
  std::vector<std::size_t> order = ranking(rows, default_column);
  order.resize(std::min(order.size(), top()));
  rows.select(order);
}

}  // namespace tracelet::cli
