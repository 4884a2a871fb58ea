#pragma once

#include <charconv>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// The parts of a C++ function's name. Of any other text, `qualified` is the whole.
struct function_name {
  explicit function_name(std::string_view full) {
    if (read_mangled(full)) return;
    constexpr std::string_view unnamed = "(anonymous namespace)::";
    std::size_t words = 1;
    std::string_view rest = full;
    while (!rest.empty() && (rest[0] != '(' || qualified.empty() || rest.starts_with(unnamed))) {
      if (rest.starts_with(unnamed)) {
        rest.remove_prefix(unnamed.size());
      } else if (rest[0] == '<' || rest[0] == '(') {
        arguments = take_group(rest);
      } else if (rest[0] == ' ') {  // so far it was the result's type
        rest.remove_prefix(1);
        qualified.clear();
        arguments = {};
        ++words;
      } else {
        qualified += rest[0];
        rest.remove_prefix(1);
      }
    }
    qualified.resize(without_suffix(qualified, "::operator").size());
    // SYCL's kernels are types, which have no parameters.
    if (qualified.empty() || (rest.empty() && words > (full.starts_with("void ") ? 2 : 1))) {
      qualified = full;
      arguments = {};
    }
  }

  /// Without its namespaces.
  std::string_view own() const {
    std::size_t const last = qualified.rfind("::");
    bool const is_plain =
        last == qualified.npos || contains(qualified, " ") || qualified.ends_with(':');
    return std::string_view(qualified).substr(is_plain ? 0 : last + 2);
  }

  std::string qualified;       // without a type, parameters or template arguments
  std::string_view arguments;  // the last template's, with their brackets

 private:
  /// ROCm leaves some names mangled. Their namespaces and own name are sizes and texts.
  bool read_mangled(std::string_view rest) {
    if (!rest.starts_with("_Z")) return false;
    bool const is_nested = rest.starts_with("_ZN");
    rest.remove_prefix(is_nested ? 3 : 2);
    do {
      std::size_t size = 0;
      rest = {std::from_chars(rest.data(), rest.data() + rest.size(), size).ptr,
              rest.data() + rest.size()};
      if (size == 0 || size > rest.size()) break;
      qualified.append(qualified.empty() ? "" : "::").append(rest.substr(0, size));
      rest.remove_prefix(size);
    } while (is_nested);
    return !qualified.empty();
  }

  /// Within parentheses, "<" and ">" may be comparisons.
  static std::string_view take_group(std::string_view& text) noexcept {
    std::ptrdiff_t round = 0, angled = 0;
    std::size_t size = 0;
    do {
      char const c = text[size];
      round += c == '(' ? 1 : c == ')' ? -1 : 0;
      if (round == 0) angled += c == '<' ? 1 : c == '>' ? -1 : 0;
    } while (++size < text.size() && (round > 0 || angled > 0));
    return std::exchange(text, text.substr(size)).substr(0, size);
  }
};

}  // namespace tracelet::analysis
