#pragma once

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// Of any number of items, keeps those of the lowest ranks.
template <std::copyable Rank, class Item>
class best_items {
 public:
  struct entry {
    bool operator<(entry const& other) const noexcept { return rank < other.rank; }

    Rank rank;
    Item item;
  };

  explicit best_items(std::size_t most) noexcept : most_(most) {}

  bool would_keep(Rank const& rank) const noexcept {
    return entries_.size() < most_ || (most_ != 0 && rank < entries_.front().rank);
  }

  /// `make` is called only if the item is kept.
  void offer(Rank const& rank, std::invocable auto make) {
    if (!would_keep(rank)) return;
    if (entries_.size() == most_) {
      std::pop_heap(entries_.begin(), entries_.end());
      entries_.pop_back();
    }
    entries_.push_back({rank, make()});
    std::push_heap(entries_.begin(), entries_.end());
  }

  /// In no order.
  std::vector<entry> const& entries() const noexcept { return entries_; }

  /// The best first.
  std::vector<Item> sorted() const {
    std::vector<entry> all = entries_;
    std::sort_heap(all.begin(), all.end());
    std::vector<Item> items;
    items.reserve(all.size());
    for (entry const& each : all) items.push_back(each.item);
    return items;
  }

 private:
  std::size_t most_;
  std::vector<entry> entries_;
};

}  // namespace tracelet::analysis
