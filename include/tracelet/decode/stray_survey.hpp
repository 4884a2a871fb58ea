#pragma once

#include <tracelet/base/heap_sort.hpp>
#include <tracelet/chunks/snapshot.hpp>
#include <tracelet/decode/open_spans.hpp>
#include <tracelet/decode/payload.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Looks ahead for the spans that become async: those that another thread ends, and those that a
/// later span of their thread outlives. A writer must not be told of their begins, and at an end it
/// cannot be seen whether the scopes inside were skipped or will go on.
///
/// Only threads that have had strays are surveyed, so no other is read twice.
class stray_survey {
 public:
  enum class fact : std::uint8_t { moved, stays_open, note, end, used };

  struct finding {
    std::uint64_t key;   // a begin's place; for a note or an end, `key_of` its span
    std::int64_t order;  // the thread's serial number; for a note or an end, its time
    fact what;
    bool is_old = false;
    std::uint32_t size = 0;  // of a note's record
    std::byte* note = nullptr;
  };

  TRACELET_DETAIL_COLD stray_survey(snapshot& from, payload_reader& reader,
                                    scratch& memory) noexcept
      : from_(&from),
        reader_(&reader),
        memory_(&memory),
        findings_(memory),
        moving_(memory),
        open_(memory),
        suspects_(memory) {}
  stray_survey(stray_survey const&) = delete;
  stray_survey& operator=(stray_survey const&) = delete;
  TRACELET_DETAIL_COLD ~stray_survey() {
    for (finding const& found : findings_) memory_->release(found.note);
  }

  bool empty() const noexcept { return findings_.empty(); }

  /// Reads the thread's records from where its decoder stands, which has these spans open.
  TRACELET_DETAIL_COLD void look_at(thread_view const& thread, read_position position,
                                    std::span<open_span const> open) noexcept {
    if (!thread.has_strays) return;
    serial_ = static_cast<std::int64_t>(thread.serial);
    tag_ = thread.tag;
    bool const is_first_look = !position.has_started;
    open_.clear();
    suspects_.clear();
    epoch_ = position.epoch;
    for (open_span const& span : open) {
      if (!span.has_ended) open_.push(span);
    }
    for (segment const& s : from_->segments_of(thread)) {
      std::uint32_t const start = position.move_behind(s);
      if (std::byte const* const data = from_->bytes_of(s)) run(s, data, start);
    }
    // The ends that would tell may have been overwritten or cleared.
    bool const lacks_ends =
        is_first_look && (from_->totals.overwritten != 0 || from_->totals.cleared_ticks != 0);
    for (open_span const& span : open_.all()) {
      bool const may_have_moved = lacks_ends && (thread.moving_sites & site_bit(span.begin)) != 0;
      if (!span.has_ended)
        findings_.add({span.place, serial_, may_have_moved ? fact::moved : fact::stays_open});
    }
  }

  /// After all threads, and before any question.
  TRACELET_DETAIL_INLINE void sort() noexcept {
    heap_sort(findings_.data(), findings_.size(), precedes);
  }

  /// Whether spans of this site have been seen to go on behind the end of their parents, or on
  /// other threads.
  TRACELET_DETAIL_COLD bool moves(record begin) const noexcept {
    std::size_t const id = begin.head & site_id_mask;
    return id < moving_.size() && moving_[id];
  }

  /// Whether it is async, or if it stays open, likely to be.
  TRACELET_DETAIL_COLD bool is_async(std::uint64_t serial, open_span const& span) const noexcept {
    finding const* const found = find(span.place, static_cast<std::int64_t>(serial));
    return found != nullptr && found->order == static_cast<std::int64_t>(serial) &&
           (found->what == fact::moved || moves(span.begin));
  }

  /// The next note that another thread has added to the span, or else its end there, or null.
  TRACELET_DETAIL_COLD finding* next_for(open_span const& span, std::uint8_t tag) const noexcept {
    finding* found = find(key_of(foreign_target_of(span.begin, tag)), span.start_ns);
    while (found != nullptr && found->what == fact::used) found = at(found + 1, found->key);
    return found;
  }

  /// After all threads: the ends since `since_ns` of spans that moved, and whose begins are gone.
  TRACELET_DETAIL_INLINE std::uint64_t count_lost(std::int64_t since_ns) const noexcept {
    std::uint64_t count = 0;
    for (finding const& found : findings_) {
      record const target{0, static_cast<std::uint32_t>(found.key >> 32U)};
      if (found.what == fact::end && found.order > since_ns && moves(target)) ++count;
    }
    return count;
  }

  /// Before the next snapshot. A note or an end waits for its begin while the snapshots lack the
  /// newest records, and for one more, since threads are read one after another.
  TRACELET_DETAIL_COLD void forget_old() noexcept {
    std::size_t kept = 0;
    for (finding found : findings_) {
      if ((found.what == fact::note || found.what == fact::end) && !found.is_old) {
        found.is_old = from_->is_whole();
        findings_[kept++] = found;
      } else {
        memory_->release(found.note);
      }
    }
    findings_.truncate(kept);
  }

 private:
  /// A span that has ended before some inside it.
  struct suspect {
    std::uint64_t place, end_place;
  };

  static constexpr std::uint64_t key_of(record foreign_target) noexcept {
    return std::uint64_t{foreign_target.head} << 32U | foreign_target.low;
  }

  static bool precedes(finding const& a, finding const& b) noexcept {
    return a.key != b.key       ? a.key < b.key
           : a.order != b.order ? a.order < b.order
                                : a.what < b.what;
  }

  finding* at(finding* found, std::uint64_t key) const noexcept {
    return found != findings_.end() && found->key == key ? found : nullptr;
  }

  /// The first with this key and no lower order.
  TRACELET_DETAIL_COLD finding* find(std::uint64_t key, std::int64_t order) const noexcept {
    finding* low = findings_.begin();
    for (finding* high = findings_.end(); low != high;) {
      finding* const middle = low + (high - low) / 2;
      if (middle->key < key || (middle->key == key && middle->order < order)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return at(low, key);
  }

  TRACELET_DETAIL_COLD void learn_to_move(record begin) noexcept {
    std::size_t const id = begin.head & site_id_mask;
    if (moving_.cover(id + 1)) moving_[id] = true;
  }

  TRACELET_DETAIL_COLD void run(segment const& s, std::byte const* data,
                                std::uint32_t first) noexcept {
    std::byte const* const end = data + s.size;
    record target{};
    for (std::byte const* at = data + first; at != nullptr && end - at >= record_size;) {
      std::byte const* const start = at;
      std::uint64_t const place = place_of(s, static_cast<std::size_t>(at - data));
      auto const r = get_raw<record>(at);
      at += sizeof r;
      record const about = std::exchange(target, {});
      if (r.head < site_head) {
        take_end(about, r, place);
      } else if (r.head < target_head) {
        site_view const* const site = from_->site_of(r);
        if (site == nullptr) return;
        reader_->clear();
        at = reader_->read(site->schema, at, end);
        if (begins_span(site->kind)) {
          if (about.head != 0) take_end(about, {}, place);
          open_.push({r, 0, place, site->kind == site_kind::scope});
        } else if (is_foreign(about) && at != nullptr) {
          add_note(about, epoch_ | r.low, {start, at});
        }
      } else if (r.head < epoch_head || is_foreign(r)) {
        target = r;
      } else if (r.head == epoch_head) {
        epoch_ = std::uint64_t{r.low} << 32U;
      } else {
        at = end - start >= std::ptrdiff_t{sizeof(async_end)} ? start + sizeof(async_end) : nullptr;
      }
    }
  }

  TRACELET_DETAIL_INLINE void add_note(record target, std::uint64_t ticks,
                                       std::span<std::byte const> note) noexcept {
    auto* const copy = static_cast<std::byte*>(memory_->resize(nullptr, 0, note.size()));
    if (copy == nullptr) return;
    std::memcpy(copy, note.data(), note.size());
    auto const size = static_cast<std::uint32_t>(note.size());
    if (!findings_.add({key_of(target), from_->to_ns(ticks), fact::note, false, size, copy}))
      memory_->release(copy);
  }

  TRACELET_DETAIL_COLD void take_end(record target, record end, std::uint64_t place) noexcept {
    std::size_t const depth = target.head == 0     ? open_.find_scope(end, epoch_)
                              : is_foreign(target) ? open_.size()
                                                   : open_.find(target);
    if (depth == open_.size()) {
      if (target.head == 0 || end == record{}) return;
      // Not for a span with a name on its own thread, which C may simply have ended twice.
      if (is_foreign(target) || scope_hash_in(target) != 0) learn_to_move(target);
      std::uint64_t const ticks = ticks_of(end, is_foreign(target) ? record{} : target);
      // This thread may have been given the block of the one that began it.
      if (!is_foreign(target)) target = foreign_target_of(target, tag_);
      findings_.add({key_of(target), from_->to_ns(ticks), fact::end});
      return;
    }
    open_span const& span = open_[depth];
    for (std::size_t i = suspects_.size(); i-- > 0 && suspects_[i].end_place > span.place;) {
      if (suspects_[i].place > span.place) continue;
      findings_.add({suspects_[i].place, serial_, fact::moved});
      suspects_.erase(i);
      if (span.is_scope) learn_to_move(span.begin);
    }
    if (depth + 1 != open_.size()) suspects_.push({span.place, place});
    open_.erase(depth);
  }

  static constexpr auto record_size = static_cast<std::ptrdiff_t>(sizeof(record));

  snapshot* from_;
  payload_reader* reader_;
  scratch* memory_;
  buffer<finding> findings_;
  buffer<bool> moving_;  // by a site's id

  // Of the thread at hand.
  open_spans open_;
  buffer<suspect> suspects_;
  std::int64_t serial_ = 0;
  std::uint64_t epoch_ = 0;
  std::uint8_t tag_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
