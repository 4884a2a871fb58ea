#pragma once

#include "analysis/queries/tensors/tensor_rows.hpp"

namespace tracelet::analysis {

/// What a user should know of some tensors, a sentence each.
class tensor_findings {
 public:
  tensor_findings(tensor_log const& log, std::vector<tensor_row> const& rows) {
    add_first("NaN", log.tensors(), std::mem_fn(&logged_tensor::holds_nan));
    add_first("infinity", log.tensors(), std::mem_fn(&logged_tensor::holds_infinity));
    auto const is_unmeasured = [](tensor_row const& row) { return !row.nan; };
    if (!has_fault && !std::all_of(rows.begin(), rows.end(), is_unmeasured))
      lines.emplace_back("No NaN or infinity.");
    add_count("Tensors with a shape only, and so not searched", rows, is_unmeasured);
  }

  explicit tensor_findings(std::vector<tensor_pair> const& pairs) {
    auto const has_infinity = [](tensor_pair const& p) {
      return p.any(&logged_tensor::holds_infinity);
    };
    auto const is_by_shape = [](tensor_pair const& p) { return p.compared == "shape"; };
    add_first("past the tolerance", pairs, [](auto& p) { return p.difference.past_tolerance; });
    add_first("NaN", pairs, [](auto& p) { return p.any(&logged_tensor::holds_nan); });
    add_first("infinity", pairs, [&](auto& p) {
      return p.matched() ? p.difference.infinities_differ : has_infinity(p);
    });
    add_first("without a match", pairs, [](auto& p) { return !p.matched(); });
    if (!has_fault) {
      lines.emplace_back(
          std::all_of(pairs.begin(), pairs.end(), is_by_shape)
              ? "The shapes agree; no value was recorded to compare."
          : std::any_of(pairs.begin(), pairs.end(), has_infinity)
              ? "All are within the tolerance, with no NaN, and their infinities agree."
              : "All are within the tolerance, with no NaN or infinity.");
    }
    add_count("Compared by statistics only (min, max and mean), for want of data", pairs,
              [](auto& p) { return p.compared == "statistics"; });
    add_count("Compared by shape only", pairs, is_by_shape);
    add_count("Matched with a tensor of another step", pairs, [](auto& p) {
      return p.matched() && p.reference->step && p.other->step &&
             p.reference->step != p.other->step;
    });
  }

  std::vector<std::string> lines;
  bool has_fault = false;

 private:
  static logged_tensor const& tensor_of(logged_tensor const& t) { return t; }
  static logged_tensor const& tensor_of(tensor_pair const& pair) { return pair.either(); }

  void add_first(std::string_view what, auto const& all, auto has) {
    auto const found = std::find_if(all.begin(), all.end(), has);
    if (found == all.end()) return;
    lines.push_back(fmt::format("First {}: {}", what, tensor_label(tensor_of(*found))));
    has_fault = true;
  }

  void add_count(std::string_view what, auto const& all, auto has) {
    note_count(lines, what, static_cast<std::uint64_t>(std::count_if(all.begin(), all.end(), has)));
  }
};

}  // namespace tracelet::analysis
