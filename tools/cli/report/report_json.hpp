#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <tracelet/base/utf8.hpp>
#include <utility>

#include "common/plain_text.hpp"
#include "table/table.hpp"

namespace tracelet::cli {

/// A JSON value for a report's page, built from the inside out. It has no "<", and so cannot end
/// the script element that holds it.
class page_value {
 public:
  static constexpr std::size_t longest_text = 500;

  page_value() = default;
  page_value(bool flag) : json_(flag ? "true" : "false") {}
  page_value(std::integral auto number) : json_(std::to_string(number)) {}
  page_value(double number) : json_(json_text(number)) {}
  page_value(std::optional<double> number) : page_value(number ? *number : page_value()) {}
  page_value(char const*) = delete;  // it would become a bool

  /// Text as the terminal would show it, and cut if it is long.
  page_value(std::convertible_to<std::string_view> auto const& text) : json_() {
    std::string_view const kept = cut_text(text, longest_text);
    for (char const c : json_string(join({printable(kept), kept == text ? "" : cut_mark}))) {
      json_ += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
    }
  }

  static page_value object(std::initializer_list<std::pair<char const*, page_value>> members) {
    return enclose('{', members, '}', [](auto const& member) {
      return join({"\"", member.first, "\":", member.second.json_});
    });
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

}  // namespace tracelet::cli
