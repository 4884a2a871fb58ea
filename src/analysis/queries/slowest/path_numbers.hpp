#pragma once

#include <fmt/core.h>

#include "analysis/model/nesting.hpp"

namespace tracelet::analysis {

/// Numbers the chains of names below a call, alike for all calls. 0 is the call itself.
class path_numbers {
 public:
  path_numbers() { child(no_parent, ""); }

  std::uint32_t child(std::uint32_t parent, std::string_view name) {
    std::uint32_t const path = names_.number(name, parent);
    if (path == parents_.size()) parents_.push_back(parent);
    return path;
  }

  /// The same, and quicker.
  std::uint32_t child(std::uint32_t parent, span_labels const& labels, std::uint32_t label) {
    known_child& known = known_[(parent * 31 + label) % known_.size()];
    if (known.parent != parent || known.label != label)
      known = {parent, label, child(parent, labels.name(label))};
    return known.path;
  }

  std::uint32_t parent(std::uint32_t path) const { return parents_[path]; }
  std::string_view name(std::uint32_t path) const { return names_[path]; }

  /// Such as "layer > matmul", or with a `root` "token > layer > matmul". Only the innermost are
  /// given.
  std::string text(std::uint32_t path, std::string const& root = {}) const {
    constexpr int most = 12;
    std::string all;
    for (int count = 0; path != 0 && count < most; path = parent(path), ++count)
      all = fmt::format("{}{}{}", name(path), count != 0 ? " > " : "", all);
    std::string const start = path != 0 ? "..." : root;
    return start.empty() || all.empty() ? start + all : fmt::format("{} > {}", start, all);
  }

 private:
  struct known_child {
    std::uint32_t parent = no_parent, label = 0, path = 0;
  };

  std::array<known_child, 64> known_;
  string_pool names_;
  std::vector<std::uint32_t> parents_;
};

}  // namespace tracelet::analysis
