#pragma once

#include <tracelet/event/parts.hpp>

#include "analysis/base/best_items.hpp"
#include "analysis/base/value_text.hpp"
#include "analysis/model/lanes.hpp"

namespace tracelet::analysis {

/// Lower for a longer call, and among equals for the earlier.
struct call_rank {
  auto operator<=>(call_rank const&) const = default;  // NOLINT(modernize-use-nullptr)

  std::int64_t negated_duration_ns, start_ns;
  std::uint64_t lane_key = 0;  // the requests of a batch have the same times
};

inline call_rank rank_of(event const& span) {
  return {-span.duration_ns, span.time_ns, span_lanes::key_of(span)};
}

/// All the arguments of each label's longest calls.
class longest_calls {
 public:
  /// `is_wanted` is asked about each name.
  longest_calls(std::size_t most, std::function<bool(std::string_view)> is_wanted)
      : most_(most), is_wanted_(std::move(is_wanted)) {}

  void add(event const& span, std::uint32_t label) {
    if (most_ == 0 || span.args.empty()) return;
    if (label >= kept_.size()) kept_.resize(label + 1);
    if (!kept_[label]) kept_[label].emplace(is_wanted_(span.name) ? most_ : 0);
    kept_[label]->offer(rank_of(span), [&] { return stored_event(span.args); });
  }

  /// Nothing if they may not have been kept. Recursive calls may share a rank, and `earlier` of
  /// those are passed over.
  std::optional<field_list> arguments(std::uint32_t label, call_rank rank,
                                      std::size_t earlier) const {
    if (label >= kept_.size() || !kept_[label]) return field_list();
    for (auto const& [its_rank, args] : kept_[label]->entries()) {
      if (its_rank == rank && earlier-- == 0) return args.args();
    }
    // An async part has moved to its whole's lane since it was ranked.
    auto const has_times = [&](auto const& kept) {
      auto const& [its_rank, args] = kept;
      return its_rank.start_ns == rank.start_ns &&
             its_rank.negated_duration_ns == rank.negated_duration_ns &&
             its_rank.lane_key != rank.lane_key &&
             find_field(args.args(), part_of_key.view()) != nullptr;
    };
    auto const& all = kept_[label]->entries();
    if (std::ranges::count_if(all, has_times) == 1) {
      auto const& [its_rank, args] = *std::ranges::find_if(all, has_times);
      return args.args();
    }
    return kept_[label]->would_keep(rank) ? std::optional(field_list()) : std::nullopt;
  }

 private:
  std::size_t most_;
  std::function<bool(std::string_view)> is_wanted_;
  std::vector<std::optional<best_items<call_rank, stored_event>>> kept_;  // by label
};

}  // namespace tracelet::analysis
