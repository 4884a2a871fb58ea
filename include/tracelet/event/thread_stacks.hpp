#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/thread_key.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The bytes of each thread's stack, while another thread's is in use.
class parked_stacks {
 public:
  explicit parked_stacks(scratch& memory) noexcept : entries_(memory), bytes_(memory) {}

  TRACELET_DETAIL_COLD void park(std::uint64_t thread, std::span<char const> bytes) noexcept {
    if (bytes.empty()) return;
    if (unused_ > bytes_.size() / 2) compact();
    std::size_t const at = place_of(thread);
    entry const added{thread, bytes_.size(), bytes.size()};
    if (!bytes_.append(bytes) || !entries_.push(added)) return;
    std::memmove(entries_.data() + at + 1, &entries_[at],
                 (entries_.size() - 1 - at) * sizeof added);
    entries_[at] = added;
  }

  /// Valid until the next `park`.
  TRACELET_DETAIL_COLD std::span<char const> take(std::uint64_t thread) noexcept {
    std::size_t const at = place_of(thread);
    if (at == entries_.size() || entries_[at].thread != thread) return {};
    entry const taken = entries_[at];
    entries_.erase(at);
    unused_ += taken.size;
    return {bytes_.data() + taken.from, taken.size};
  }

 private:
  struct entry {
    std::uint64_t thread;
    std::size_t from, size;
  };

  // Gathers the bytes in use behind the others, then drops those.
  void compact() noexcept {
    std::size_t const size = bytes_.size();
    if (bytes_.extend(size - unused_) == nullptr) return;
    std::size_t used = 0;
    for (entry& parked : entries_) {
      std::memcpy(&bytes_[size + used], &bytes_[parked.from], parked.size);
      parked.from = used;
      used += parked.size;
    }
    bytes_.erase(0, size);
    unused_ = 0;
  }

  // Not `std::lower_bound`: every traced file would have to parse <algorithm>.
  std::size_t place_of(std::uint64_t thread) const noexcept {
    std::size_t low = 0;
    for (std::size_t high = entries_.size(); low < high;) {
      std::size_t const middle = (low + high) / 2;
      if (entries_[middle].thread < thread) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  buffer<entry> entries_;  // sorted by thread
  buffer<char> bytes_;
  std::size_t unused_ = 0;
};

/// For each thread, what a sink keeps about its open spans. A thread that has none takes no memory,
/// so any number of short threads may pass.
template <class Item>
class thread_stacks {
 public:
  explicit thread_stacks(scratch& memory) noexcept : current_(memory), parked_(memory) {}

  /// Makes this thread the current one. Events come in long runs of one thread, so it seldom
  /// changes.
  buffer<Item>& of(std::uint64_t thread) noexcept {
    if (thread != thread_) switch_to(thread);
    return current_;
  }

  buffer<Item>& current() noexcept { return current_; }
  std::uint64_t current_thread() const noexcept { return thread_; }

 private:
  TRACELET_DETAIL_COLD void switch_to(std::uint64_t thread) noexcept {
    parked_.park(thread_,
                 {reinterpret_cast<char const*>(current_.data()), current_.size() * sizeof(Item)});
    current_.clear();
    thread_ = thread;
    std::span<char const> const bytes = parked_.take(thread);
    if (bytes.empty()) return;
    if (Item* const items = current_.extend(bytes.size() / sizeof(Item))) {
      std::memcpy(items, bytes.data(), bytes.size());
    }
  }

  buffer<Item> current_;
  std::uint64_t thread_ = 0;
  parked_stacks parked_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
