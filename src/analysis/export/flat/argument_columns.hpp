#pragma once

#include "analysis/base/keyed_list.hpp"
#include "analysis/base/numbers.hpp"
#include "analysis/base/value_text.hpp"

namespace tracelet::analysis {

/// Finds a column for each key of the spans' arguments, and what its values are.
class argument_columns {
 public:
  /// Each row has a comma for each. The keys past it share one column of JSON.
  static constexpr std::size_t most = 1000;

  enum class type : std::uint8_t { none, boolean, integer, real, text };

  /// The key's column, which is made if it is new. `most` if there is no room.
  std::size_t column_for(std::string_view key) {
    // Spans of one kind have the same keys in the same order.
    std::uint32_t& next = followers_[last_];
    if (next >= size() || keys_[next] != key) {
      if (size() == most && !keys_.contains(key)) return has_more_ = true, most;
      next = keys_.number(key);
      types_.resize(size());
    }
    return last_ = next;
  }

  /// Returns whether the value shows that the column is text, which seemed to be something else.
  bool add_value(std::size_t column, field const& value) {
    type const before = types_[column];
    if (before == type::text) return false;
    types_[column] = widened(before, type_of(value));
    return before != type::none && types_[column] == type::text;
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
    if (meant.kind == field_kind::unsigned_integer && meant.as_integer() < 0) return type::text;
    if (meant.is_number()) return meant.is_real() ? type::real : type::integer;
    return meant.kind == field_kind::null      ? type::none
           : meant.kind == field_kind::boolean ? type::boolean
                                               : type::text;
  }

  static type widened(type a, type b) noexcept {
    return std::min(a, b) == type::boolean && a != b ? type::text : std::max(a, b);
  }

 private:
  string_pool keys_;
  std::vector<type> types_;
  std::vector<std::uint32_t> followers_ = std::vector<std::uint32_t>(most);
  std::size_t last_ = 0;
  bool has_more_ = false;
};

}  // namespace tracelet::analysis
