#pragma once

#include <fmt/core.h>

#include <initializer_list>
#include <tracelet/base/utf8.hpp>

#include "analysis/base/plain_text.hpp"
#include "analysis/export/table.hpp"

namespace tracelet::analysis {

/// A JSON value for a report's page, built from the inside out. It has no "<", and so cannot end
/// the script element that holds it.
class page_value {
 public:
  static constexpr std::size_t longest_text = 500;

  page_value() = default;
  page_value(bool is_set) : json_(is_set ? "true" : "false") {}
  page_value(std::integral auto number) : json_(std::to_string(number)) {}
  page_value(double number) : json_(json_text(number)) {}
  page_value(nanoseconds time) : page_value(time.count()) {}
  page_value(percentage share) : page_value(share.value) {}
  page_value(flag value) : page_value(value.set) {}
  page_value(char const*) = delete;  // it would become a bool

  /// Text as the terminal would show it, and cut if it is long.
  page_value(std::convertible_to<std::string_view> auto const& text) : json_() {
    std::string_view const kept = cut_text(text, longest_text);
    for (char const c :
         json_string(fmt::format("{}{}", printable(kept), kept == text ? "" : ellipsis))) {
      json_ += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
    }
  }

  template <class T>
  page_value(std::optional<T> const& value) : page_value(value ? *value : page_value()) {}

  using member = std::pair<char const*, page_value>;

  static page_value object(std::vector<member> const& members) {
    return enclose('{', members, '}', [](member const& each) {
      return fmt::format("\"{}\":{}", each.first, each.second.json_);
    });
  }

  /// A row's columns but the one that is `left_out`, and `more`.
  template <table_row Row>
  static page_value object(Row const& row, std::vector<member> more,
                           std::string_view left_out = {}) {
    for_each_column(row, [&](char const* name, auto const& value) {
      if (name != left_out) more.emplace_back(name, value);
    });
    return object(more);
  }

  static page_value array(std::initializer_list<page_value> items) {
    return array(items, std::identity());
  }
  template <class Items, class Convert>
  static page_value array(Items const& items, Convert convert) {
    return enclose('[', items, ']', [&](auto const& x) { return page_value(convert(x)).json_; });
  }

  std::string const& json() const noexcept { return json_; }

 private:
  static page_value enclose(char open, auto const& items, char close, auto write) {
    page_value result;
    result.json_ = open;
    for (auto const& item : items) result.json_.append(write(item)).push_back(',');
    if (result.json_.size() > 1) result.json_.pop_back();
    result.json_ += close;
    return result;
  }

  std::string json_ = "null";
};

}  // namespace tracelet::analysis
