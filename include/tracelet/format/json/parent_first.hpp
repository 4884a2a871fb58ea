#pragma once

#include <cstdint>
#include <cstring>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/event.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Spans arrive at their end, so children come first. Where a child starts together with its
/// parent, viewers go by file order and would nest them upside down. This holds such a child's text
/// back until its parent has been written.
class parent_first {
 public:
  explicit parent_first(scratch& memory) noexcept : memory_(&memory), open_(memory) {}

  void announce(event const& begin) noexcept {
    select(begin);
    open_.push({thread_, begin.time_ns, {}});
  }

  /// `text` ends, from `from` on, with the rendering of `e`. Moves it out if it must wait, or adds
  /// all that waited for it.
  void place(event const& e, buffer<char>& text, std::size_t from) noexcept {
    select(e);
    std::size_t above_parent = open_.size();
    chain waiting;
    if (e.announced && base_ + e.depth < open_.size()) {
      above_parent = base_ + e.depth;
      waiting = open_[above_parent].waiting;
      open_.erase(above_parent);
    }
    if (above_parent > base_ && open_[above_parent - 1].start_ns == e.time_ns) {
      hold(open_[above_parent - 1].waiting, text, from, waiting);
    } else if (waiting.first != nullptr) {
      release(waiting, text);
    }
  }

  /// Adds whatever still waits for a parent that never came.
  TRACELET_DETAIL_COLD void release_all(buffer<char>& text) noexcept {
    for (open_span const& span : open_) release(span.waiting, text);
    open_.clear();
    base_ = 0;
  }

 private:
  struct piece {  // its text follows it
    piece* next;
    std::size_t size;
  };
  struct chain {
    piece* first = nullptr;
    piece* last = nullptr;
  };
  struct open_span {
    std::uint64_t thread;
    std::int64_t start_ns;
    chain waiting;
  };

  void select(event const& e) noexcept {
    std::uint64_t const thread = std::uint64_t{e.pid} << 32U | e.tid;
    if (thread != thread_) switch_to(thread);
  }

  // Threads come in long runs, so one stack serves all: the current thread's spans are on top.
  TRACELET_DETAIL_COLD void switch_to(std::uint64_t thread) noexcept {
    thread_ = thread;
    base_ = open_.size();
    for (std::size_t at = 0; at < base_;) {
      if (open_span const span = open_[at]; span.thread == thread) {
        open_.erase(at);
        open_.push(span);
        --base_;
      } else {
        ++at;
      }
    }
  }

  TRACELET_DETAIL_COLD void hold(chain& parent, buffer<char>& text, std::size_t from,
                                 chain children) noexcept {
    std::size_t const size = text.size() - from;
    auto* const held = static_cast<piece*>(memory_->resize(nullptr, 0, sizeof(piece) + size));
    if (held == nullptr) return;
    *held = {children.first, size};
    std::memcpy(held + 1, text.data() + from, size);
    text.truncate(from);
    (parent.first == nullptr ? parent.first : parent.last->next) = held;
    parent.last = children.first != nullptr ? children.last : held;
  }

  TRACELET_DETAIL_COLD void release(chain waiting, buffer<char>& text) noexcept {
    while (piece* const held = waiting.first) {
      text.append({reinterpret_cast<char const*>(held + 1), held->size});
      waiting.first = held->next;
      memory_->release(held);
    }
  }

  scratch* memory_;
  buffer<open_span> open_;
  std::uint64_t thread_ = 0;
  std::size_t base_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
