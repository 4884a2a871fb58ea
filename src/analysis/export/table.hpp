#pragma once

#include <tracelet/output/byte_sink.hpp>
#include <variant>

#include "analysis/queries/row_types.hpp"

namespace tracelet::analysis {

/// The first stands for an empty `std::optional`.
using cell = std::variant<std::monostate, std::string, std::uint64_t, std::int64_t, double,
                          nanoseconds, percentage, flag>;

struct column {
  std::string_view member;
  cell example;  // tells the type even if there are no rows

  template <class T>
  bool holds() const noexcept {
    return std::holds_alternative<T>(example);
  }
  /// For programs, which get times in microseconds.
  std::string key() const;
  /// For people.
  std::string title() const;
};

/// Rows that every format can print. The first column names the row, and is text.
struct table {
  std::string key;            // tells it from the command's other tables, for programs
  std::string caption;        // and for people
  std::string footnote = {};  // may have several lines
  std::vector<column> columns = {};
  std::vector<std::vector<cell>> rows = {};

  /// The column with this member name, key or title.
  std::optional<std::size_t> find(std::string_view name) const;

  /// The rows' positions, as sorted by a column. Ties keep their order.
  std::vector<std::size_t> ranking(std::size_t column, bool descending) const;

  /// Keeps only the rows at these distinct positions, in that order.
  void select(std::span<std::size_t const> positions);

  /// Adds the columns of a table with the same rows.
  void append_columns(table const& more);

  void remove_empty_columns();
  /// Puts a column last if it `is_needed`, and else removes it.
  void place_last(std::string_view name, bool is_needed);
  /// Whether any row has the flag of this name.
  bool has_flag(std::string_view name) const;
  /// Whether a sum of times has reached its limit.
  bool is_saturated() const;
};

template <class T>
cell to_cell(T const& value) {
  return value;
}
template <class T>
cell to_cell(std::optional<T> const& value) {
  return value ? cell(*value) : cell();
}

template <class T>
cell example_of(T const& /*value*/) {
  return T{};
}
template <class T>
cell example_of(std::optional<T> const& /*value*/) {
  return T{};
}

/// A column for each member of the Hana struct `Row`. Members have the types of `cell`, or are
/// optionals of them.
template <table_row Row>
table make_table(std::string key, std::string caption, std::vector<Row> const& rows) {
  table result{std::move(key), std::move(caption)};
  for_each_column(Row{}, [&](char const* name, auto const& blank) {
    result.columns.push_back({name, example_of(blank)});
  });
  for (Row const& row : rows) {
    std::vector<cell>& cells = result.rows.emplace_back();
    cells.reserve(result.columns.size());
    for_each_column(
        row, [&](char const* /*name*/, auto const& value) { cells.push_back(to_cell(value)); });
  }
  return result;
}

std::string json_text(cell const& value);

/// `terminal` is `text` with bold headings.
enum class table_format : std::uint8_t { text, terminal, markdown, csv, json };

constexpr bool is_for_people(table_format format) noexcept {
  return format != table_format::csv && format != table_format::json;
}

/// Captions are shown if there are several tables. Programs get neither them nor footnotes.
void write_tables(byte_sink& out, std::span<table const> tables, table_format format);

}  // namespace tracelet::analysis
