#pragma once

#include <fmt/format.h>

#include <map>

#include "analysis/base/function_name.hpp"

namespace tracelet::analysis {

/// Kernels' names without their types, namespaces, parameters and template arguments. Of those,
/// they keep the words that say what a general kernel does, and then the ones that tell it from the
/// others: "vectorized_elementwise_kernel<CUDAFunctor_add, float>".
class short_names {
 public:
  /// It views the names.
  explicit short_names(std::span<std::string_view const> all) {
    std::map<std::string, group> alike;
    for (std::string_view const full : all) {
      auto const [entry, is_new] = names_.try_emplace(full, full);
      if (is_new) alike[entry->second.text()].push_back(&entry->second);
    }
    std::vector<group> pending;
    pending.reserve(alike.size());
    for (auto& entry : alike) pending.push_back(std::move(entry.second));
    while (!pending.empty()) {
      group const next = std::move(pending.back());
      pending.pop_back();
      if (next.size() > 1) split(next, pending);
    }
    // Where the words do not differ, as with "float" and "float*", only the whole name does.
    for (auto const& entry : names_) ++uses_[entry.second.text()];
  }

  std::string operator[](std::string_view full) const {
    std::string const text = names_.at(full).text();
    return uses_.at(text) == 1 ? text : std::string(full);
  }

 private:
  struct name {
    explicit name(std::string_view full) : rest(full) {
      constexpr std::size_t most_telling = 2;
      function_name const parts(full);
      function = parts.own();
      for (std::string_view text = parts.arguments; !text.empty() && words.size() < most_telling;) {
        std::string_view const word = take_word(text);
        if (is_telling(word) && !text.starts_with("::") &&
            std::ranges::none_of(words,
                                 [&](std::string_view kept) { return contains(kept, word); }))
          words.push_back(word);
      }
    }

    std::string text() const {
      return words.empty() ? function : fmt::format("{}<{}>", function, fmt::join(words, ", "));
    }

    std::string function;
    std::vector<std::string_view> words;
    std::string_view rest;  // of the full name, beyond what it shares with its group
  };
  using group = std::vector<name*>;

  static std::string_view take_word(std::string_view& text) {
    constexpr std::string_view separators = " <>()[]{},:*&";
    text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
    std::string_view const word = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(word.size());
    return word;
  }

  /// Lambdas and pointers' types say nothing of what a kernel does.
  static bool is_telling(std::string_view word) {
    for (std::string_view const part : {"Functor", "_kernel", "Op", "cutlass_", "launch_"}) {
      if (contains(word, part) && !word.starts_with("gpu_kernel_impl")) return true;
    }
    return false;
  }

  /// By their next words, which they keep if these differ.
  static void split(group const& alike, std::vector<group>& pending) {
    std::map<std::string_view, group> by_word;
    for (name* const each : alike) by_word[take_word(each->rest)].push_back(each);
    for (auto& [word, same] : by_word) {
      if (word.empty()) continue;
      for (name* const each : same) {
        if (by_word.size() > 1) each->words.push_back(word);
      }
      pending.push_back(std::move(same));
    }
  }

  std::map<std::string_view, name> names_;
  std::map<std::string, std::size_t> uses_;
};

}  // namespace tracelet::analysis
