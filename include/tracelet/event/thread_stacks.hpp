#pragma once

#include <cstdint>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/event.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

constexpr std::uint64_t thread_key(event const& e) noexcept {
  return std::uint64_t{e.pid} << 32 | e.tid;
}

/// For each thread, the words that a writer keeps about its open spans. A thread that has none
/// takes no memory, so any number of short threads may pass.
class thread_stacks {
 public:
  using stack = buffer<std::uint64_t>;

  explicit thread_stacks(scratch& memory) noexcept
      : current_(memory), parked_(memory), words_(memory) {}

  /// Valid until another thread's is asked for.
  stack& of(std::uint64_t thread) noexcept {
    if (thread != thread_) switch_to(thread);
    return current_;
  }

 private:
  struct parked_stack {
    std::uint64_t thread;
    std::size_t from, size;
  };

  TRACELET_DETAIL_COLD void switch_to(std::uint64_t thread) noexcept {
    if (!current_.empty()) park();
    current_.clear();
    thread_ = thread;
    std::size_t const at = place_of(thread);
    if (at == parked_.size() || parked_[at].thread != thread) return;
    current_.append({words_.data() + parked_[at].from, parked_[at].size});
    unused_ += parked_[at].size;
    parked_.erase(at);
    if (unused_ > words_.size() / 2) compact();
  }

  void park() noexcept {
    std::size_t const at = place_of(thread_);
    parked_stack const entry{thread_, words_.size(), current_.size()};
    if (!words_.append(current_.view()) || !parked_.push(entry)) return;
    std::memmove(parked_.data() + at + 1, &parked_[at], (parked_.size() - 1 - at) * sizeof entry);
    parked_[at] = entry;
  }

  // Gathers the words in use behind the others, then drops those.
  void compact() noexcept {
    std::size_t const size = words_.size();
    if (words_.extend(size - unused_) == nullptr) return;
    std::size_t used = 0;
    for (parked_stack& entry : parked_) {
      std::memcpy(&words_[size + used], &words_[entry.from], entry.size * sizeof(std::uint64_t));
      entry.from = used;
      used += entry.size;
    }
    words_.erase(0, size);
    unused_ = 0;
  }

  // A binary search by hand, because <algorithm> is slow to compile.
  std::size_t place_of(std::uint64_t thread) const noexcept {
    std::size_t low = 0;
    for (std::size_t high = parked_.size(); low < high;) {
      std::size_t const middle = (low + high) / 2;
      if (parked_[middle].thread < thread) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  stack current_;
  std::uint64_t thread_ = 0;
  buffer<parked_stack> parked_;  // sorted by thread
  stack words_;
  std::size_t unused_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
