#pragma once

#include <tracelet/decode/decoding.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Turns one thread's records into events. It may go on with a later snapshot.
class thread_decoder {
 public:
  TRACELET_DETAIL_INLINE thread_decoder(decoding& shared, scratch& memory) noexcept
      : shared_(&shared), open_(memory) {}

  /// For all threads, before any is decoded.
  TRACELET_DETAIL_INLINE void survey(thread_view const& thread) const noexcept {
    shared_->strays.look_at(thread, position_, open_.all());
  }

  TRACELET_DETAIL_COLD void decode(thread_view const& thread) {
    snapshot& from = *shared_->from;
    serial_ = thread.serial;
    moving_sites_ = thread.moving_sites;
    tag_ = thread.tag;
    if (!position_.has_started)
      cleared_ns_ = from.totals.cleared_ticks != 0 ? from.to_ns(from.totals.cleared_ticks) : -1;
    event_.pid = static_cast<std::uint32_t>(from.totals.pid);
    event_.tid = thread.tid;
    std::string_view const name = from.view(thread.name);
    if (!name.empty() && hash_text(name) != name_hash_) {
      name_hash_ = hash_text(name);
      shared_->sink->write(
          {.kind = event_kind::thread_name, .pid = event_.pid, .tid = event_.tid, .name = name});
    }
    for (segment const& s : from.segments_of(thread)) {
      // What lies before the cursor is read only to learn the epoch, and which spans are open.
      if (!position_.has_started || muted_) {
        muted_ = s.index < thread.consumed.index + (thread.consumed.offset != 0 ? 1 : 0);
      }
      std::uint32_t at = position_.move_behind(s);
      std::byte const* const data = from.bytes_of(s);
      if (data == nullptr) {
        shared_->damaged = true;
        continue;
      }
      place_offset_ = place_of(s, 0) - reinterpret_cast<std::uintptr_t>(data);
      if (muted_ && s.index == thread.consumed.index) {
        std::uint32_t const cursor =
            thread.consumed.offset < s.size ? thread.consumed.offset : s.size;
        run(data + at, data + cursor);
        unmute(thread.consumed.keeps_open != 0);
        at = cursor > at ? cursor : at;
      }
      run(data + at, data + s.size);
    }
    take_foreign();
  }

  /// Takes the notes and the ends that other threads have recorded for the open spans.
  TRACELET_DETAIL_COLD void take_foreign() {
    for (std::size_t depth = shared_->strays.empty() ? 0 : open_.size(); depth-- > 0;) {
      if (!open_.has(depth)) continue;
      stray_survey::finding* const end = take_foreign_notes(depth, INT64_MAX);
      if (end == nullptr) continue;
      end->what = stray_survey::fact::used;
      close(depth, end->order, false);
    }
  }

  /// Whether any of the open spans may yet end on another thread.
  bool has_moved_spans() const noexcept { return open_.has_hidden(); }

  /// Ends the open spans now, marked as unfinished. Their real ends will be ignored.
  TRACELET_DETAIL_COLD void close_open() {
    snapshot const& from = *shared_->from;
    std::int64_t const now = time_of(from.last_ticks, true);
    while (open_.size() != 0) {
      open_span const& span = open_[open_.size() - 1];
      // One that may have moved has probably ended, in a chunk that is gone.
      bool const may_have_moved = span.is_hidden && (moving_sites_ & site_bit(span.begin)) != 0;
      bool const is_overwritten = may_have_moved && from.totals.overwritten != 0 &&
                                  span.start_ns <= from.to_ns(from.totals.overwritten_until);
      shared_->loose.overwritten += is_overwritten ? 1 : 0;
      if (is_overwritten || (may_have_moved && span.start_ns <= cleared_ns_)) {
        open_.erase(open_.size() - 1);
      } else {
        close(open_.size() - 1, now, true);
      }
    }
    name_hash_ = 0;
  }

  /// Writes the begins of the open spans, for a sink that has not had them.
  TRACELET_DETAIL_COLD void announce_open(payload_reader& reader, event_sink& sink) const {
    event begin{.kind = event_kind::begin, .pid = event_.pid, .tid = event_.tid};
    for (std::size_t at = 0; at < open_.size() && !muted_; ++at) {
      open_span const& span = open_[at];
      if (span.is_hidden || span.has_ended) continue;
      read_held(at, reader);
      begin.time_ns = span.start_ns;
      describe(begin, span.begin.head & site_id_mask, reader);
      sink.write(begin);
      ++begin.depth;
    }
  }

  /// Gets ready for another thread.
  void reset() noexcept {
    position_.has_started = muted_ = false;
    last_ns_ = shift_ns_ = 0;
  }

 private:
  static constexpr auto record_size = static_cast<std::ptrdiff_t>(sizeof(record));
  static constexpr std::size_t no_target = ~std::size_t{0};
  static constexpr std::int64_t after_child = INT64_MAX;  // as an arrow's arrival

  TRACELET_DETAIL_NOINLINE void run(std::byte const* at, std::byte const* end) {
    std::size_t target = no_target;
    while (at != nullptr && end - at >= record_size) {
      std::byte const* const start = at;
      auto const r = get_raw<record>(at);
      at += sizeof r;
      if (r.head < site_head) {
        take_end(r, target != no_target ? target : scope_ended_by(r));
      } else if (r.head < target_head) {
        at = take_bare_leaves(start, end);
        if (at == start) at = take_event(r, start, end, target);
      } else if (r.head < epoch_head || is_foreign(r)) {
        target = is_foreign(r) ? open_.size() : open_.find(r);  // the survey has the first kind
        continue;
      } else if (r.head == epoch_head) {
        position_.epoch = std::uint64_t{r.low} << 32U;
      } else {
        at = take_async_end(start, end);
      }
      target = no_target;
    }
    if (at == nullptr) shared_->damaged = true;
  }

  /// Times never go back on a thread. After the clock has, they are shifted until it catches up, so
  /// that later spans keep their durations.
  TRACELET_DETAIL_NOINLINE std::int64_t time_of(std::uint64_t ticks, bool is_end) noexcept {
    std::int64_t const raw = shared_->from->scale()(ticks);
    if (!is_end && raw >= last_ns_) shift_ns_ = 0;
    if (raw + shift_ns_ < last_ns_ || raw + shift_ns_ > std::int64_t{1} << 61U) [[unlikely]] {
      shift_ns_ = last_ns_ - raw;
    }
    return last_ns_ = raw + shift_ns_;
  }

  /// The index of the scope, or the number of open spans if it is not among them.
  TRACELET_DETAIL_INLINE std::size_t scope_ended_by(record end) const noexcept {
    std::size_t const depth = open_.find_scope(end, position_.epoch);
    return depth != open_.size() ? depth : scope_that_slept(end);
  }

  /// The innermost, if the thread may really have slept for as long as its hash says.
  TRACELET_DETAIL_COLD std::size_t scope_that_slept(record end) const noexcept {
    snapshot const& from = *shared_->from;
    for (std::size_t depth = open_.size(); depth-- > 0;) {
      if (!open_.has(depth) || !open_[depth].is_scope) continue;
      std::int64_t const time = from.to_ns(ticks_of(end, open_[depth].begin));
      bool const is_possible = time >= last_ns_ && time <= from.to_ns(from.last_ticks);
      return is_possible || scope_hash_in(open_[depth].begin) == 0 ? depth : open_.size();
    }
    return open_.size();
  }

  TRACELET_DETAIL_LIGHT void take_end(record end, std::size_t depth) {
    if (depth >= open_.size()) return;
    std::int64_t const time = time_of(ticks_of(end, open_[depth].begin), true);
    if (depth + 1 != open_.size()) close_skipped(depth, time);
    // C may have ended it on another thread first.
    auto* const first = shared_->strays.empty() ? nullptr : take_foreign_notes(depth, time);
    if (first != nullptr) first->what = stray_survey::fact::used;
    close(depth, first != nullptr ? first->order : time, false);
  }

  /// The ends of the scopes inside a scope were skipped, unless any goes on.
  TRACELET_DETAIL_COLD void close_skipped(std::size_t depth, std::int64_t time) {
    open_span const& outer = open_[depth];
    if (!outer.is_scope || outer.is_hidden || shared_->strays.is_async(serial_, outer)) return;
    for (std::size_t inner = open_.size() - 1; inner > depth; --inner) {
      if (open_.has(inner) && open_[inner].is_scope && !shared_->strays.moves(open_[inner].begin))
        close(inner, time, true);
    }
  }

  /// Those up to `until_ns`. Returns the span's end on another thread, or null.
  TRACELET_DETAIL_COLD stray_survey::finding* take_foreign_notes(std::size_t depth,
                                                                 std::int64_t until_ns) noexcept {
    for (;;) {
      stray_survey::finding* const found = shared_->strays.next_for(open_[depth], tag_);
      if (found == nullptr || found->order > until_ns) return nullptr;
      if (found->what == stray_survey::fact::end) return found;
      found->what = stray_survey::fact::used;
      open_.add_note(depth, {found->note, found->size});
    }
  }

  TRACELET_DETAIL_LIGHT std::byte const* take_event(record r, std::byte const* start,
                                                    std::byte const* end, std::size_t target) {
    if (shared_->from->site_of(r) == nullptr) return nullptr;
    site_view const& site = *shared_->from->site_of(r);
    std::uint32_t const id = r.head & site_id_mask;
    std::int64_t const time = time_of(position_.epoch | r.low, false);
    if (site.kind == site_kind::span && target < open_.size()) close(target, time, false);

    std::byte const* next = start + sizeof r;
    shared_->reader.clear();
    if (!site.schema.empty()) next = shared_->reader.read(site.schema, next, end);
    if (next == nullptr) return nullptr;
    if (std::byte const* const last = end_of_leaf(r, site.kind, next, end)) {
      event& leaf = shared_->leaves[0];
      describe(leaf, id, shared_->reader);
      place_leaf(leaf, time, time_of(ticks_of(get_raw<record>(last), r), true));
      shared_->sink->write_leaves({{&leaf, 1}});
      return last + sizeof(record);
    }
    std::span<std::byte const> const bytes(start, static_cast<std::size_t>(next - start));
    if (!begins_span(site.kind)) {
      take_other(id, time, bytes, target);
      return next;
    }
    open_span span{r, time, place_offset_ + reinterpret_cast<std::uintptr_t>(start),
                   site.kind == site_kind::scope};
    span.is_hidden = !shared_->strays.empty() && shared_->strays.is_async(serial_, span);
    event_.kind = event_kind::begin;
    event_.announced = false;
    if (open_.push(span, site.schema.empty() ? bytes.first(0) : bytes) && !span.is_hidden)
      write_event(id, time, 0, open_.nested() - 1);
    return next;
  }

  /// The record that ends the span which `begin` began, if that comes next. Otherwise null.
  TRACELET_DETAIL_INLINE std::byte const* end_of_leaf(record begin, site_kind kind,
                                                      std::byte const* at,
                                                      std::byte const* end) const noexcept {
    // Another thread may have added a note.
    if (kind == site_kind::span && shared_->strays.empty() && end - at >= record_size &&
        get_raw<record>(at) == target_of(begin)) {
      at += record_size;
    } else if (kind != site_kind::scope) {
      return nullptr;
    }
    if (muted_ || end - at < record_size) return nullptr;
    auto const next = get_raw<record>(at);
    return next.head < site_head && has_scope_hash_of(next, begin, position_.epoch) ? at : nullptr;
  }

  TRACELET_DETAIL_INLINE void place_leaf(event& leaf, std::int64_t start_ns,
                                         std::int64_t end_ns) const noexcept {
    leaf.kind = event_kind::span;
    leaf.announced = true;
    leaf.depth = static_cast<std::uint32_t>(open_.nested());
    leaf.pid = event_.pid;
    leaf.tid = event_.tid;
    leaf.time_ns = start_ns;
    leaf.duration_ns = end_ns - start_ns;
  }

  /// Scopes with no values and nothing inside can come as fast as the clock is read, and a stream
  /// must keep up. This takes a row of them whose times need no care, and returns its end.
  TRACELET_DETAIL_NOINLINE std::byte const* take_bare_leaves(std::byte const* at,
                                                             std::byte const* end) {
    if (muted_ || shift_ns_ != 0) return at;
    snapshot::time_scale const to_ns = shared_->from->scale();
    std::span<site_view const> const sites = shared_->from->sites.view();
    std::uint64_t const epoch = position_.epoch;
    std::int64_t last_ns = last_ns_;
    std::size_t count = 0;
    for (; count < std::size(shared_->leaves) && end - at >= 2 * record_size;
         at += 2 * record_size) {
      auto const begin = get_raw<record>(at);
      auto const next = get_raw<record>(at + record_size);
      std::uint32_t const id = begin.head & site_id_mask;
      if ((begin.head & target_head) != site_head || id - 1 >= sites.size() ||
          (next.head ^ scope_hash_in(begin)) != epoch >> 32U)
        break;
      site_view const& site = sites[id - 1];
      std::int64_t const start_ns = to_ns(epoch | begin.low);
      std::int64_t const end_ns = to_ns(epoch | next.low);
      if (site.kind != site_kind::scope || !site.schema.empty() || start_ns < last_ns ||
          end_ns < start_ns)
        break;
      event& leaf = shared_->leaves[count++];
      leaf.name_id = id;
      leaf.site = shared_->from->names[id - 1].number;
      leaf.name = site.name;
      leaf.category = site.category;
      leaf.args = {};
      place_leaf(leaf, start_ns, last_ns = end_ns);
    }
    last_ns_ = last_ns;
    if (count != 0) shared_->sink->write_leaves({{shared_->leaves, count}});
    return at;
  }

  TRACELET_DETAIL_COLD void take_other(std::uint32_t id, std::int64_t time,
                                       std::span<std::byte const> bytes, std::size_t target) {
    using part = loose_spans::part;
    site_kind const kind = shared_->from->sites[id - 1].kind;
    if (kind == site_kind::note) return annotate(target, time, bytes);
    if (muted_) return;
    if (kind == site_kind::counter || kind == site_kind::instant || kind == site_kind::step) {
      event_.kind = kind == site_kind::counter ? event_kind::counter : event_kind::instant;
      event_.announced = false;
      event_.scope = kind == site_kind::step ? event_scope::process : event_scope::thread;
      write_event(id, time, 0, 0);
      event_.scope = event_scope::thread;
      return;
    }
    field_list const values = shared_->reader.fields();
    bytes = bytes.subspan(sizeof(record));
    if (kind == site_kind::track_span && values.size() > loose_spans::track_values) {
      std::uint32_t const tid = shared_->loose.track(values[0].text, event_.pid, *shared_->sink);
      std::int64_t const paired = shared_->from->to_ns(values[1].bits);
      shared_->loose.add(
          {tid, paired + snapshot::to_whole_ns(values[2].as_real()),
           paired + snapshot::to_whole_ns(values[3].as_real()), id, tid, part::on_track},
          bytes);
    } else if (kind == site_kind::tensor_data && values.size() == 2) {
      shared_->sink->write({.kind = event_kind::tensor_data,
                            .pid = event_.pid,
                            .tid = event_.tid,
                            .time_ns = time,
                            .id = values[0].bits,
                            .args = values.subspan(1)});
    } else if ((kind == site_kind::async_begin || kind == site_kind::async_note) &&
               !values.empty()) {
      part const what = kind == site_kind::async_begin ? part::begin : part::note;
      shared_->loose.add({values[0].bits, time, time, id, event_.tid, what}, bytes);
    } else {
      shared_->damaged = true;
    }
  }

  TRACELET_DETAIL_COLD std::byte const* take_async_end(std::byte const* start,
                                                       std::byte const* end) noexcept {
    if (end - start < static_cast<std::ptrdiff_t>(sizeof(async_end))) return nullptr;
    auto const span = get_raw<async_end>(start);
    if (span.start.head != async_end_head) return nullptr;
    if (!muted_) {
      shared_->loose.add({span.id, shared_->from->to_ns(span.begin_ticks),
                          shared_->from->to_ns(span.end_ticks), span.start.low, event_.tid,
                          loose_spans::part::end});
    }
    return start + sizeof span;
  }

  TRACELET_DETAIL_COLD void annotate(std::size_t depth, std::int64_t time,
                                     std::span<std::byte const> note) noexcept {
    if (depth >= open_.size()) return;
    // Viewers bind an arrow to the span that is innermost at its time.
    for (field const& f : shared_->reader.fields()) {
      if (f.kind != field_kind::flow_in) continue;
      open_[depth].arrival_ns = depth + 1 == open_.size() ? time : after_child;
    }
    open_.add_note(depth, note);
  }

  /// One that was hidden and never ends has not proved async, and so stays on its thread.
  TRACELET_DETAIL_LIGHT void close(std::size_t depth, std::int64_t time, bool unfinished) {
    open_span const span = open_[depth];
    read_held(depth, shared_->reader);
    if (span.arrival_ns > span.start_ns) add_flow_delay(span, time);
    if (depth != 0 && open_[depth - 1].arrival_ns == after_child)
      open_[depth - 1].arrival_ns = time;
    if (unfinished) shared_->reader.add(unfinished_arg);
    bool const is_async = span.is_hidden && !unfinished;
    event_.kind = is_async ? event_kind::async_span : event_kind::span;
    event_.announced = !span.is_hidden;
    event_.id = is_async ? serial_ << 36U | --last_async_id_ % (1ULL << 36U) : 0;
    write_event(span.begin.head & site_id_mask, span.start_ns, time - span.start_ns,
                span.is_hidden ? 0 : open_.depth_of(depth));
    event_.id = 0;
    open_.erase(depth);
  }

  TRACELET_DETAIL_INLINE void add_flow_delay(open_span const& span, std::int64_t end_ns) noexcept {
    std::int64_t const delay =
        (span.arrival_ns < end_ns ? span.arrival_ns : end_ns - 1) - span.start_ns;
    if (delay > 0) shared_->reader.add(integer_field(flow_delay_key, delay));
  }

  TRACELET_DETAIL_LIGHT void read_held(std::size_t depth, payload_reader& reader) const noexcept {
    reader.clear();
    std::span<std::byte const> const held = open_.records_of(depth);
    std::byte const* const end = held.data() + held.size();
    for (std::byte const* at = held.data(); at != nullptr && at != end;) {
      std::uint32_t const id = get_raw<record>(at).head & site_id_mask;
      at = reader.read(shared_->from->sites[id - 1].schema, at + sizeof(record), end);
    }
  }

  TRACELET_DETAIL_INLINE void unmute(bool keeps_open) {
    muted_ = false;
    if (!keeps_open) open_.clear();
    announce_open(shared_->reader, *shared_->sink);
  }

  /// Writes `event_` with the reader's fields.
  TRACELET_DETAIL_LIGHT void write_event(std::uint32_t id, std::int64_t time, std::int64_t duration,
                                         std::size_t depth) {
    if (muted_) return;
    event_.depth = static_cast<std::uint32_t>(depth);
    event_.time_ns = time;
    event_.duration_ns = duration;
    describe(event_, id, shared_->reader);
    shared_->sink->write(event_);
  }

  TRACELET_DETAIL_INLINE void describe(event& e, std::uint32_t id,
                                       payload_reader& reader) const noexcept {
    site_view const& site = shared_->from->sites[id - 1];
    e.name_id = id;
    e.site = shared_->from->names[id - 1].number;
    e.name = site.name;
    e.category = site.category;
    e.args = reader.fields();
    if (!e.args.empty() && site.schema.starts_with('n')) {
      e.name_id = 0;
      e.name = e.args[0].text;
      e.args = e.args.subspan(1);
    }
  }

  decoding* shared_;
  open_spans open_;
  event event_;
  read_position position_;
  std::uint64_t place_offset_ = 0;  // from a record's address in the present segment
  std::uint64_t serial_ = 0, moving_sites_ = 0, name_hash_ = 0;
  std::uint64_t last_async_id_ = 0;  // it counts down, away from the ids that the thread gives out
  std::int64_t last_ns_ = 0, shift_ns_ = 0;
  std::int64_t cleared_ns_ = -1;  // what ended before this was never given to this decoder
  std::uint8_t tag_ = 0;
  bool muted_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
