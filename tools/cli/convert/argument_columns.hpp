#pragma once

#include <algorithm>
#include <cstdint>
#include <tracelet/analysis/keyed_list.hpp>
#include <tracelet/analysis/read/numbers.hpp>
#include <tracelet/analysis/value_text.hpp>
#include <vector>

#include "common/library.hpp"

namespace tracelet::cli {

/// Finds a column for each key of the spans' arguments, and what its values are.
class argument_columns {
 public:
  /// Each row has a comma for each. The keys past it share one column of JSON.
  static constexpr std::size_t most = 1000;

  enum class type : std::uint8_t { none, boolean, integer, real, text };

  /// Returns whether the span shows that a column is text, which seemed to be something else.
  bool add(field_list args) {
    bool is_surprise = false;
    for (std::size_t at = 0; at < args.size(); at = skip_value(args, at)) {
      if (is_flow(args[at])) continue;
      if (keys_.size() == most && !keys_.contains(args[at].key)) {
        has_more_ = true;
        continue;
      }
      std::uint32_t const column = keys_.number(args[at].key);
      types_.resize(keys_.size());
      type const before = types_[column];
      if (before != type::text) types_[column] = widened(before, type_of(args[at]));
      is_surprise = is_surprise ||
                    (before != type::none && before != type::text && types_[column] == type::text);
    }
    return is_surprise;
  }

  std::size_t size() const noexcept { return keys_.size(); }
  std::string_view key(std::uint32_t column) const { return keys_[column]; }
  type type_at(std::size_t column) const { return types_[column]; }
  bool has_more() const noexcept { return has_more_; }

  /// `size()` if the key has no column.
  std::size_t find(std::string_view key) {
    return keys_.contains(key) ? keys_.number(key) : size();
  }

  /// As a reader of CSV would take it, for which digits in quotes are a number too.
  static type type_of(field const& value) {
    if (value.kind == field_kind::text && value.text.empty()) return type::none;
    field const meant = value.kind == field_kind::text ? parse_field({}, value.text) : value;
    if (meant.is_number()) return meant.is_real() ? type::real : type::integer;
    return meant.kind == field_kind::null      ? type::none
           : meant.kind == field_kind::boolean ? type::boolean
                                               : type::text;
  }

 private:
  static type widened(type a, type b) noexcept {
    return std::min(a, b) == type::boolean && a != b ? type::text : std::max(a, b);
  }

  string_pool keys_;
  std::vector<type> types_;
  bool has_more_ = false;
};

}  // namespace tracelet::cli
