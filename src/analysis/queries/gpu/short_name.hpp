#pragma once

#include <fmt/core.h>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

namespace short_names {

/// The last part of a qualified name.
inline std::string_view unqualified(std::string_view name) {
  return name.substr(name.find_last_of(':') + 1);
}

/// Lambdas and pointers' types say nothing of what a kernel does.
inline bool is_telling(std::string_view word) {
  for (std::string_view const part : {"Functor", "_kernel", "Op", "cutlass_", "launch_"}) {
    if (contains(word, part) && !word.starts_with("gpu_kernel_impl")) return true;
  }
  return false;
}

}  // namespace short_names

/// A kernel's name without its type, namespaces, parameters and template arguments. Of those last,
/// it keeps the ones that say what a general kernel does:
/// "vectorized_elementwise_kernel<CUDAFunctor_add>".
inline std::string short_kernel_name(std::string_view full) {
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:";
  constexpr std::string_view unnamed = "(anonymous namespace)";
  constexpr std::size_t most_words = 2;
  std::string_view rest = full.substr(full.starts_with("void ") ? 5 : 0);
  if (std::size_t const at = rest.find(unnamed);
      at <= rest.find_first_of("<(") && at != std::string_view::npos)
    rest.remove_prefix(at + unnamed.size());
  std::size_t const end = rest.find_first_not_of(letters);
  if (end == 0 || end == std::string_view::npos || (rest[end] != '<' && rest[end] != '('))
    return std::string(full);

  std::string const function(short_names::unqualified(rest.substr(0, end)));
  std::string words;
  std::size_t count = 0;
  std::ptrdiff_t depth = 0;
  for (rest.remove_prefix(end); !rest.empty() && count < most_words;) {
    std::string_view const token =
        rest.substr(0, std::max<std::size_t>(rest.find_first_not_of(letters), 1));
    rest.remove_prefix(token.size());
    depth += token == "<" ? 1 : token == ">" ? -1 : 0;
    if (depth == 0) break;
    std::string_view const word = short_names::unqualified(token);
    if (short_names::is_telling(word) && !contains(words, word))
      words += fmt::format("{}{}", count++ == 0 ? "" : ", ", word);
  }
  return words.empty() ? function : fmt::format("{}<{}>", function, words);
}

}  // namespace tracelet::analysis
