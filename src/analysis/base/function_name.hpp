#pragma once

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// The parts of a C++ function's demangled name. Of any other text, `qualified` is the whole.
struct function_name {
  explicit function_name(std::string_view full) {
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
