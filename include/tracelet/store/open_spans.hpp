#pragma once

#include <cstring>
#include <tracelet/base/buffer.hpp>
#include <tracelet/record/layout.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline std::uint64_t ticks_of(record end, record begin) noexcept {
  return std::uint64_t{end.head ^ mark_in(begin)} << 32U | end.low;
}

/// With the right mark, an end's time is within weeks of the last begin, which was in `epoch`.
inline bool has_mark_of(record end, record begin, std::uint64_t epoch) noexcept {
  auto const apart = static_cast<std::uint32_t>((ticks_of(end, begin) - epoch) >> 32U);
  return (apart + mark_unit / 2) % site_head < mark_unit;
}

struct open_span {
  record begin;
  std::int64_t start_ns;
  std::uint64_t place;  // of its begin among the thread's records; a later one has a greater
  bool is_scope;
  bool is_hidden = false;       // it may prove async, so it is no part of the nesting
  std::int64_t arrival_ns = 0;  // of an arrow that was added to it
  std::size_t held = 0;         // where its records start, if it has values or notes
};

/// The spans that are open at some point of a thread's records, outermost first. It has copies of
/// their values and notes, since a streamed span outlasts its chunk.
class open_spans {
 public:
  TRACELET_DETAIL_COLD explicit open_spans(scratch& memory) noexcept
      : spans_(memory), held_(memory) {}

  std::size_t size() const noexcept { return spans_.size(); }
  std::span<open_span const> all() const noexcept { return spans_.view(); }
  open_span& operator[](std::size_t at) const noexcept { return spans_[at]; }
  std::size_t hidden() const noexcept { return hidden_; }

  // These two give the span's index, or `size()` if it is not here.

  TRACELET_DETAIL_LIGHT std::size_t find(record target) const noexcept {
    for (std::size_t at = size(); at-- > 0;) {
      if (target_of(spans_[at].begin) == target) return at;
    }
    return size();
  }
  TRACELET_DETAIL_LIGHT std::size_t find_scope(record end, std::uint64_t epoch) const noexcept {
    for (std::size_t at = size(); at-- > 0;) {
      if (spans_[at].is_scope && has_mark_of(end, spans_[at].begin, epoch)) return at;
    }
    return size();
  }

  /// False if there is no memory.
  TRACELET_DETAIL_LIGHT bool push(open_span const& span,
                                  std::span<std::byte const> values = {}) noexcept {
    if (!spans_.push(span)) return false;
    spans_.back().held = held_.size();
    hidden_ += span.is_hidden ? 1U : 0U;
    held_.append(values);
    return true;
  }

  TRACELET_DETAIL_COLD void add_note(std::size_t at, std::span<std::byte const> note) noexcept {
    std::size_t const end = held_end(at);
    if (held_.extend(note.size()) == nullptr) return;
    std::memmove(&held_[end] + note.size(), &held_[end], held_.size() - note.size() - end);
    std::memcpy(&held_[end], note.data(), note.size());
    while (++at < size()) spans_[at].held += note.size();
  }

  std::span<std::byte const> records_of(std::size_t at) const noexcept {
    return {held_.data() + spans_[at].held, held_end(at) - spans_[at].held};
  }

  /// Its place in the nesting, if it is not hidden.
  std::size_t depth_of(std::size_t at) const noexcept {
    std::size_t depth = size() - hidden_;
    for (; at < size(); ++at) depth -= spans_[at].is_hidden ? 0U : 1U;
    return depth;
  }

  TRACELET_DETAIL_LIGHT void erase(std::size_t at) noexcept {
    std::size_t const held = records_of(at).size();
    if (held != 0) held_.erase(spans_[at].held, held);
    hidden_ -= spans_[at].is_hidden ? 1U : 0U;
    spans_.erase(at);
    for (; at < size(); ++at) spans_[at].held -= held;
  }

  void clear() noexcept {
    spans_.clear();
    held_.clear();
    hidden_ = 0;
  }

 private:
  std::size_t held_end(std::size_t at) const noexcept {
    return at + 1 < size() ? spans_[at + 1].held : held_.size();
  }

  buffer<open_span> spans_;
  buffer<std::byte> held_;
  std::size_t hidden_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
