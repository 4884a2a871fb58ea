#pragma once

#include "analysis/queries/tensors/tensor_difference.hpp"
#include "analysis/queries/tensors/tensor_log.hpp"

namespace tracelet::analysis {

/// A tensor of one trace and its match in another. One of them may be null.
struct tensor_pair {
  logged_tensor const* reference = nullptr;
  logged_tensor const* other = nullptr;
  /// The most that both have: "data", "statistics" or "shape". Empty without a match.
  std::string_view compared = {};
  tensor_difference difference = {};

  /// Of the other's first, or else of the reference's.
  std::optional<std::string> first_nan = {};

  bool matched() const noexcept { return reference != nullptr && other != nullptr; }
  logged_tensor const& either() const noexcept {
    return reference != nullptr ? *reference : *other;
  }

  /// Whether one of the two has this property.
  bool any(bool (logged_tensor::*has)() const noexcept) const noexcept {
    return (reference != nullptr && (reference->*has)()) || (other != nullptr && (other->*has)());
  }

  std::string_view verdict() const noexcept {
    if (!matched()) return reference != nullptr ? "missing" : "extra";
    if (reference->shape != other->shape) return "other shape";
    if (any(&logged_tensor::holds_nan)) return "NaN";
    if (difference.infinities_differ) return "infinity";
    return difference.past_tolerance ? "differs" : "ok";
  }
};

inline void compare_pair(tensor_pair& pair, tensor_log& references, tensor_log& others,
                         tolerance limit) {
  logged_tensor const &a = *pair.reference, &b = *pair.other;
  // A token's id is not nearly right for being large.
  if (a.type > dtype::bf16 && b.type > dtype::bf16) limit.relative = 0;
  pair.compared = "shape";
  pair.difference.infinities_differ = pair.any(&logged_tensor::holds_infinity);
  if (a.shape != b.shape || a.elements != b.elements) {
    pair.difference.past_tolerance = true;
  } else if (references.has_data(a) && others.has_data(b)) {
    pair.compared = "data";
    std::string const bytes = references.data(a), other_bytes = others.data(b);
    tensor_bytes const reference{a.type, bytes}, other{b.type, other_bytes};
    pair.difference = compare_data(reference, other, limit);
    if (pair.any(&logged_tensor::holds_nan))
      pair.first_nan = first_nan_index(b.holds_nan() ? other : reference, a.shape);
  } else if (a.statistics && b.statistics) {
    pair.compared = "statistics";
    pair.difference = compare_statistics(*a.statistics, *b.statistics, limit);
  }
}

/// Matches by name, id, index, rank or process, and occurrence. The pairs are in the reference's
/// order, and then come the other trace's extra tensors. They point into the logs.
inline std::vector<tensor_pair> pair_tensors(tensor_log& references, tensor_log& others,
                                             tolerance limit) {
  std::vector<tensor_pair> pairs;
  keyed_list<std::vector<std::size_t>> places;  // of each occurrence
  for (logged_tensor const& t : references.tensors()) {
    places.at(tensor_log::identity(t)).push_back(pairs.size());
    pairs.push_back({.reference = &t});
  }
  for (logged_tensor const& t : others.tensors()) {
    std::vector<std::size_t> const& known = places.at(tensor_log::identity(t));
    if (t.occurrence >= known.size()) {
      pairs.push_back({.other = &t});
      continue;
    }
    tensor_pair& pair = pairs[known[static_cast<std::size_t>(t.occurrence)]];
    pair.other = &t;
    compare_pair(pair, references, others, limit);
  }
  return pairs;
}

}  // namespace tracelet::analysis
