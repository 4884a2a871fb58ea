#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <tracelet/analysis/table.hpp>
#include <vector>

#include "subcommand.hpp"

namespace tracelet::inline TRACELET_ABI::cli {

/// --format, and the printing of tables.
class format_option {
 public:
  void declare(option_list& options);
  /// Whether it is text or Markdown.
  bool for_people() const;
  void print(std::span<table const> tables) const;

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
  /// Sorts the table and cuts it.
  void apply(table& rows, std::string const& default_column) const;

 private:
  std::string column_;
  bool reverse_ = false;
  std::uint64_t top_ = UINT64_MAX;
};

}
