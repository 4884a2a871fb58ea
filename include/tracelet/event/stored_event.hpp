#pragma once

#include <cstdint>
#include <tracelet/event/packed_event.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A copy of an event, on the heap, that outlives the call in which it was seen.
class stored_event {
 public:
  stored_event() = default;

  explicit stored_event(event const& e) : event_(e) {
    std::size_t const words_size = packed_size(e) * sizeof(std::uint64_t);
    block_ = ::operator new(words_size + e.args.size_bytes());
    auto* const words = static_cast<std::uint64_t*>(block_);
    pack_event(e, words);
    unpack_event(words, event_, reinterpret_cast<field*>(static_cast<char*>(block_) + words_size));
  }

  /// An event that has only these arguments.
  explicit stored_event(field_list args) : stored_event(event{.args = args}) {}

  stored_event(stored_event const& other) : stored_event(other.event_) {}
  stored_event(stored_event&& other) noexcept
      : event_(other.event_), block_(std::exchange(other.block_, nullptr)) {}
  stored_event& operator=(stored_event other) noexcept {
    event_ = other.event_;
    std::swap(block_, other.block_);
    return *this;
  }
  ~stored_event() { ::operator delete(block_); }

  /// What these refer to stays where it is when this object is moved.
  event view() const noexcept { return event_; }
  field_list args() const noexcept { return event_.args; }

 private:
  event event_;
  void* block_ =
      nullptr;  // not a `std::unique_ptr`: every traced file would have to parse <memory>
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
