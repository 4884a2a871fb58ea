#pragma once

#include "analysis/export/table.hpp"
#include "common/subcommand.hpp"

namespace tracelet::cli {

/// --format, and the printing of tables.
class format_option {
 public:
  void declare(option_list& options);
  /// Whether it is text or Markdown.
  bool for_people() const;
  bool is_text() const { return format_ == "text"; }
  void print(std::span<table const> tables) const;
  /// People get `findings` below the table, a line each. For programs they go to stderr.
  void print(table result, std::vector<std::string> const& findings) const;
  /// For rows that come bit by bit. CSV and Markdown get one heading, and JSON a value each time.
  void print_more(table const& rows, bool is_first) const;

 private:
  std::string format_ = "text";
};

/// --sort, --reverse and --top.
class order_options {
 public:
  void declare(option_list& options);

  /// The positions of all rows, as sorted. Throws if there is no such column.
  std::vector<std::size_t> ranking(table const& rows, std::string const& default_column) const;
  std::size_t top() const noexcept;
  /// Sorts the table and cuts it. Without a column, the rows keep their order.
  void apply(table& rows, std::string const& default_column = {}) const;

  /// The same for `count` rows that are in the order of `sorted_by`. `make` gives those from one
  /// position to another, so that millions of rows never become cells at once.
  table take(std::size_t count, std::function<table(std::size_t, std::size_t)> const& make,
             std::string const& sorted_by) const;

  /// A mistyped column is better refused before a long read than after it.
  template <table_row... Rows>
  void check() const {
    table all;
    (all.append_columns(make_table<Rows>("", "", {})), ...);
    ranking(all, "name");
  }

 private:
  std::string column_;
  bool reverse_ = false;
  std::uint64_t top_ = UINT64_MAX;
};

}  // namespace tracelet::cli
