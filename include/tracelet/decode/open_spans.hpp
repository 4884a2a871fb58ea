#pragma once

#include <cstring>
#include <tracelet/base/buffer.hpp>
#include <tracelet/chunks/hash_tree.hpp>
#include <tracelet/record/layout.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline std::uint64_t ticks_of(record end, record begin) noexcept {
  return std::uint64_t{end.head ^ scope_hash_in(begin)} << 32U | end.low;
}

/// With the right hash, an end's time is within weeks of the last begin, which was in `epoch`.
inline bool has_scope_hash_of(record end, record begin, std::uint64_t epoch) noexcept {
  auto const apart = static_cast<std::uint32_t>((ticks_of(end, begin) - epoch) >> 32U);
  return (apart + scope_hash_unit / 2) % site_head < scope_hash_unit;
}

struct open_span {
  record begin;
  std::int64_t start_ns;
  std::uint64_t place;  // of its begin among the thread's records; a later one has a greater
  bool is_scope;
  bool has_ended = false;       // it only keeps the places of those behind it
  bool is_hidden = false;       // it may prove async, so it is no part of the nesting
  std::int64_t arrival_ns = 0;  // of an arrow that was added to it
  std::size_t held = 0;         // where its records start, if it has values or notes
  std::size_t same_hash = 0;    // the next older one's index, plus one
};

/// The spans that are open at some point of a thread's records, outermost first. It has copies of
/// their values and notes, since a streamed span outlasts its chunk.
///
/// A server may have thousands open, and end them in any order. So they are found by a hash, and
/// one that ends is only marked. The last has never ended, and an index holds until the next
/// `push`.
class open_spans {
 public:
  TRACELET_DETAIL_COLD explicit open_spans(scratch& memory) noexcept
      : spans_(memory), held_(memory), buckets_(memory) {}

  std::size_t size() const noexcept { return spans_.size(); }
  std::span<open_span const> all() const noexcept { return spans_.view(); }
  open_span& operator[](std::size_t at) const noexcept { return spans_[at]; }
  bool has(std::size_t at) const noexcept { return at < size() && !spans_[at].has_ended; }
  /// How many are not hidden.
  std::size_t nested() const noexcept { return nested_; }
  bool has_hidden() const noexcept { return nested_ + ended_ != size(); }

  // These two give the span's index, or `size()` if it is not here.

  TRACELET_DETAIL_LIGHT std::size_t find(record target) const noexcept {
    std::size_t next = buckets_.empty() ? 0 : bucket_of(target);
    for (; next != 0; next = spans_[next - 1].same_hash) {
      if (has(next - 1) && target_of(spans_[next - 1].begin) == target) return next - 1;
    }
    return size();
  }
  TRACELET_DETAIL_LIGHT std::size_t find_scope(record end, std::uint64_t epoch) const noexcept {
    for (std::size_t at = size(); at-- > 0;) {
      if (has(at) && spans_[at].is_scope && has_scope_hash_of(end, spans_[at].begin, epoch))
        return at;
    }
    return size();
  }

  /// False if there is no memory.
  TRACELET_DETAIL_LIGHT bool push(open_span const& span,
                                  std::span<std::byte const> values = {}) noexcept {
    if ((size() >= buckets_.size() && !rebuild()) || !spans_.push(span)) return false;
    spans_.back().held = held_.size();
    spans_.back().same_hash = std::exchange(bucket_of(span.begin), size());
    nested_ += span.is_hidden ? 0U : 1U;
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
    std::size_t depth = nested_;
    for (; at < size(); ++at) depth -= spans_[at].is_hidden || spans_[at].has_ended ? 0U : 1U;
    return depth;
  }

  TRACELET_DETAIL_LIGHT void erase(std::size_t at) noexcept {
    nested_ -= spans_[at].is_hidden ? 0U : 1U;
    spans_[at].has_ended = true;
    for (++ended_; size() != 0 && spans_.back().has_ended; --ended_) {
      bucket_of(spans_.back().begin) = spans_.back().same_hash;
      held_.truncate(spans_.back().held);
      spans_.truncate(size() - 1);
    }
  }

  TRACELET_DETAIL_COLD void clear() noexcept {
    while (size() != 0) erase(size() - 1);
  }

 private:
  std::size_t held_end(std::size_t at) const noexcept {
    return at + 1 < size() ? spans_[at + 1].held : held_.size();
  }

  /// The number of buckets is a power of two.
  std::size_t& bucket_of(record r) const noexcept {
    return buckets_[static_cast<std::size_t>(r.low * golden_ratio >> 32U) & (buckets_.size() - 1)];
  }

  /// Drops those that have ended, and leaves room for as many again as there are.
  TRACELET_DETAIL_COLD bool rebuild() noexcept {
    std::size_t count = 4;
    while (count < 2 * (size() - ended_)) count *= 2;
    if (!buckets_.cover(count)) return false;
    std::memset(buckets_.data(), 0, buckets_.size() * sizeof(std::size_t));
    std::size_t kept = 0;
    std::size_t held = 0;
    for (std::size_t at = 0; at < size(); ++at) {
      if (spans_[at].has_ended) continue;
      std::span<std::byte const> const records = records_of(at);
      if (!records.empty()) std::memmove(&held_[held], records.data(), records.size());
      open_span& span = spans_[kept++] = spans_[at];
      span.held = std::exchange(held, held + records.size());
      span.same_hash = std::exchange(bucket_of(span.begin), kept);
    }
    spans_.truncate(kept);
    held_.truncate(held);
    ended_ = 0;
    return true;
  }

  buffer<open_span> spans_;
  buffer<std::byte> held_;
  buffer<std::size_t> buckets_;  // the newest one's index, plus one
  std::size_t nested_ = 0, ended_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
