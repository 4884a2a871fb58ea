#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace tracelet::cli {

/// Keeps the heaviest of any number of items.
template <class Item>
class heaviest_items {
 public:
  struct entry {
    std::int64_t weight;
    Item item;

    bool operator>(entry const& other) const noexcept { return weight > other.weight; }
  };

  explicit heaviest_items(std::size_t most) noexcept : most_(most) {}

  /// `make` is called only if the item is kept.
  void offer(std::int64_t weight, std::invocable auto make) {
    if (entries_.size() == most_) {
      if (most_ == 0 || weight <= entries_.front().weight) return;
      std::pop_heap(entries_.begin(), entries_.end(), std::greater<>());
      entries_.pop_back();
    }
    entries_.push_back({weight, make()});
    std::push_heap(entries_.begin(), entries_.end(), std::greater<>());
  }

  /// In no order.
  std::vector<Item> items() const {
    std::vector<Item> all;
    for (entry const& e : entries_) all.push_back(e.item);
    return all;
  }

 private:
  std::size_t most_;
  std::vector<entry> entries_;
};

}  // namespace tracelet::cli
