#pragma once

#include <boost/hana/accessors.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/define_struct.hpp>
#include <boost/hana/string.hpp>
#include <boost/hana/unpack.hpp>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tracelet/base/text.hpp>
#include <tracelet/output/byte_sink.hpp>
#include <utility>
#include <variant>
#include <vector>

#include "common/library.hpp"

namespace tracelet::cli {

using std::chrono::nanoseconds;

/// From 0 to 100. Name such a column "percent" or "..._percent"; people see a "%" instead.
struct percentage {
  double value = 0;
  bool operator<(percentage other) const noexcept { return value < other.value; }
};

/// `part` as a share of `whole`, or 0 of nothing.
inline percentage share_of(std::int64_t part, std::int64_t whole) noexcept {
  return {whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole)};
}

/// A column of true and false for programs. People see its title behind the rows' names.
struct mark {
  bool set = false;
  bool operator<(mark other) const noexcept { return !set && other.set; }
};

/// The first stands for an empty `std::optional`.
using cell = std::variant<std::monostate, std::string, std::uint64_t, std::int64_t, double,
                          nanoseconds, percentage, mark>;

template <class Row>
concept table_row = boost::hana::Struct<Row>::value;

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

  void add_column(std::string_view member, cell const& example);
  /// Takes a cell for each column.
  void add_row(std::span<cell> cells);

  /// The column with this member name, key or title.
  std::optional<std::size_t> find(std::string_view name) const;

  /// The rows' positions, as sorted by a column. Ties keep their order.
  std::vector<std::size_t> ranking(std::size_t column, bool descending) const;

  /// Keeps only the rows at these distinct positions, in that order.
  void select(std::span<std::size_t const> positions);

  /// Adds the columns of a table with the same rows.
  void append_columns(table const& more);

  void remove_empty_columns();
  /// Puts a mark's column last if it `is_needed`, and else removes it.
  void place_mark(std::string_view name, bool is_needed);
  /// Whether any row has the mark of this name.
  bool has_mark(std::string_view name) const;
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
  namespace hana = boost::hana;
  table result{std::move(key), std::move(caption)};
  hana::unpack(hana::accessors<Row>(), [&](auto const&... member) {
    Row const blank{};
    (result.add_column(hana::first(member).c_str(), example_of(hana::second(member)(blank))), ...);
    for (Row const& row : rows) {
      cell cells[] = {to_cell(hana::second(member)(row))...};
      result.add_row(cells);
    }
  });
  return result;
}

/// A cell for people: rounded, with its unit, and safe in a terminal.
std::string readable_text(cell const& value);
std::string json_text(cell const& value);

/// `terminal` is `text` with bold headings.
enum class table_format : std::uint8_t { text, terminal, markdown, csv, json };

constexpr bool is_for_people(table_format format) noexcept {
  return format != table_format::csv && format != table_format::json;
}

/// Captions are shown if there are several tables. Programs get neither them nor footnotes.
void write_tables(byte_sink& out, std::span<table const> tables, table_format format);

}  // namespace tracelet::cli
