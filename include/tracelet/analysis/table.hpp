#pragma once

#include <algorithm>
#include <boost/hana/accessors.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/define_struct.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/string.hpp>
#include <chrono>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tracelet/base/text.hpp>
#include <utility>
#include <variant>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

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
  std::string key() const { return join({member, holds<nanoseconds>() ? "_us" : ""}); }
  /// For people.
  std::string title() const {
    std::string text(member);
    std::replace(text.begin(), text.end(), '_', ' ');
    if (!text.ends_with("percent")) return text;
    text.resize(text.size() - std::string_view("percent").size());
    return join({trim(text), "%"});
  }
};

/// Rows that every format can print. The first column names the row, and is text.
struct table {
  std::string key;            // tells it from the command's other tables, for programs
  std::string caption;        // and for people
  std::string footnote = {};  // may have several lines
  std::vector<column> columns = {};
  std::vector<std::vector<cell>> rows = {};

  /// The column with this member name, key or title.
  std::optional<std::size_t> find(std::string_view name) const {
    for (std::size_t at = 0; at < columns.size(); ++at) {
      column const& c = columns[at];
      if (name == c.member || name == c.key() || name == c.title()) return at;
    }
    return std::nullopt;
  }

  /// The rows' positions, as sorted by a column. Ties keep their order.
  std::vector<std::size_t> ranking(std::size_t column, bool descending) const {
    std::vector<std::size_t> order(rows.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return rows[descending ? b : a][column] < rows[descending ? a : b][column];
    });
    return order;
  }

  /// Keeps only the rows at these distinct positions, in that order.
  void select(std::span<std::size_t const> positions) {
    std::vector<std::vector<cell>> kept;
    kept.reserve(positions.size());
    for (std::size_t const at : positions) kept.push_back(std::move(rows[at]));
    rows = std::move(kept);
  }

  /// Adds the columns of a table with the same rows.
  void append_columns(table const& more) {
    columns.insert(columns.end(), more.columns.begin(), more.columns.end());
    for (std::size_t at = 0; at < more.rows.size(); ++at) {
      rows[at].insert(rows[at].end(), more.rows[at].begin(), more.rows[at].end());
    }
  }

  void remove_empty_columns() {
    for (auto at = std::ssize(columns); !rows.empty() && at-- > 0;) {
      auto const is_empty = [at](auto const& row) { return row.begin()[at].index() == 0; };
      if (!std::all_of(rows.begin(), rows.end(), is_empty)) continue;
      columns.erase(columns.begin() + at);
      for (std::vector<cell>& row : rows) row.erase(row.begin() + at);
    }
  }
};

template <class T>
struct cell_traits {
  static cell example() { return T{}; }
  static cell make(T const& value) { return value; }
};
template <class T>
struct cell_traits<std::optional<T>> {
  static cell example() { return T{}; }
  static cell make(std::optional<T> const& value) { return value ? cell(*value) : cell(); }
};

/// A column for each member of the Hana struct `Row`. Members have the types of `cell`, or are
/// optionals of them.
template <table_row Row>
table make_table(std::string key, std::string caption, std::vector<Row> const& rows) {
  namespace hana = boost::hana;
  table result{std::move(key), std::move(caption)};
  result.rows.resize(rows.size());
  hana::for_each(hana::accessors<Row>(), [&](auto const& member) {
    auto const& get = hana::second(member);
    using traits = cell_traits<std::remove_cvref_t<decltype(get(rows.front()))>>;
    result.columns.push_back({hana::first(member).c_str(), traits::example()});
    for (std::size_t at = 0; at < rows.size(); ++at) {
      result.rows[at].push_back(traits::make(get(rows[at])));
    }
  });
  return result;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
