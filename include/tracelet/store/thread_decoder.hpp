#pragma once

#include <tracelet/event/event_sink.hpp>
#include <tracelet/store/loose_spans.hpp>
#include <tracelet/store/payload.hpp>
#include <tracelet/store/snapshot.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// What the decoders of a trace's threads share.
struct decoding {
  TRACELET_DETAIL_INLINE decoding(snapshot& source, scratch& memory) noexcept
      : from(&source), reader(source.sites, memory), loose(memory) {}

  snapshot* from;
  event_sink* sink = nullptr;
  payload_reader reader;
  loose_spans loose;
  event leaves[16];  // for one call of `write_leaves`
  bool damaged = false;
};

/// Turns one thread's records into events. It may go on with a later snapshot.
class thread_decoder {
 public:
  TRACELET_DETAIL_INLINE thread_decoder(decoding& shared, scratch& memory) noexcept
      : shared_(&shared), open_(memory), held_(memory) {}

  TRACELET_DETAIL_COLD void decode(thread_view const& thread) {
    snapshot const& from = *shared_->from;
    event_.pid = static_cast<std::uint32_t>(from.totals.pid);
    event_.tid = thread.tid;
    std::string_view const name = from.view(thread.name);
    if (!name.empty() && hash_text(name) != name_hash_) {
      name_hash_ = hash_text(name);
      shared_->sink->write(
          {.kind = event_kind::thread_name, .pid = event_.pid, .tid = event_.tid, .name = name});
    }
    for (std::uint32_t i = 0; i < thread.segment_count; ++i) {
      segment const& s = from.segments[thread.first_segment + i];
      std::uint32_t at = !started_ ? sizeof(chunk) : s.index == index_ ? offset_ : s.carried;
      // What lies before the mark is read only to learn the epoch, and which spans are open.
      if (!started_ || muted_) {
        muted_ = s.index < thread.mark.index + (thread.mark.offset != 0 ? 1 : 0);
      }
      started_ = true;
      if (muted_ && s.index == thread.mark.index) {
        std::uint32_t const mark = thread.mark.offset < s.size ? thread.mark.offset : s.size;
        run(s.data + at, s.data + mark);
        unmute(thread.mark.keeps_open != 0);
        at = mark > at ? mark : at;
      }
      run(s.data + at, s.data + s.size);
      index_ = s.index;
      offset_ = s.size;
    }
  }

  /// Ends the open spans now, marked as unfinished. Their real ends will be ignored.
  TRACELET_DETAIL_INLINE void close_open() {
    std::int64_t const now = time_of(shared_->from->last_ticks, true);
    while (!open_.empty()) close(open_.size() - 1, now, true);
    name_hash_ = 0;
  }

  /// Writes the begins of the open spans, for a sink that has not had them.
  TRACELET_DETAIL_COLD void announce_open(payload_reader& reader, event_sink& sink) const {
    event begin{.kind = event_kind::begin, .pid = event_.pid, .tid = event_.tid};
    for (; begin.depth < open_.size() && !muted_; ++begin.depth) {
      open_span const& span = open_[begin.depth];
      reader.clear();
      read_held(begin.depth, reader);
      begin.time_ns = span.start_ns;
      describe(begin, span.begin.head & site_id_mask, reader);
      sink.write(begin);
    }
  }

  /// Gets ready for another thread.
  void reset() noexcept {
    started_ = muted_ = false;
    last_ns_ = shift_ns_ = 0;
  }

 private:
  struct open_span {
    record begin;
    std::int64_t start_ns;
    std::size_t held;  // where its records start in `held_`, if it has values or notes
    bool is_scope;
    std::int64_t arrival_ns = 0;  // of an arrow that was added to it, or `after_child`
  };

  static constexpr auto record_size = static_cast<std::ptrdiff_t>(sizeof(record));
  static constexpr std::size_t no_target = ~std::size_t{0};
  static constexpr std::int64_t after_child = INT64_MAX;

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
      } else if (r.head < epoch_head) {
        target = find_open(r);
        continue;
      } else if (r.head == epoch_head) {
        epoch_ = std::uint64_t{r.low} << 32U;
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

  static std::uint64_t ticks_of(record end, record begin) noexcept {
    return std::uint64_t{end.head ^ mark_in(begin)} << 32U | end.low;
  }

  /// With the right mark, an end's time is within weeks of the last begin.
  bool has_mark_of(record end, record begin) const noexcept {
    auto const apart = static_cast<std::uint32_t>((ticks_of(end, begin) - epoch_) >> 32U);
    return (apart + mark_unit / 2) % site_head < mark_unit;
  }
  bool is_end_of(record end, open_span const& span) const noexcept {
    return span.is_scope && has_mark_of(end, span.begin);
  }

  std::size_t scope_ended_by(record end) const noexcept {
    return !open_.empty() && is_end_of(end, open_.back()) ? open_.size() - 1 : search_scope(end);
  }

  /// The index of the scope, or the number of open spans if it is not among them.
  TRACELET_DETAIL_COLD std::size_t search_scope(record end) const noexcept {
    std::size_t innermost = open_.size();
    for (std::size_t depth = open_.size(); depth-- > 0;) {
      if (is_end_of(end, open_[depth])) return depth;
      if (open_[depth].is_scope && innermost == open_.size()) innermost = depth;
    }
    if (innermost == open_.size()) return innermost;
    // The thread may really have slept for that long.
    snapshot const& from = *shared_->from;
    std::int64_t const time = from.to_ns(ticks_of(end, open_[innermost].begin));
    bool const is_possible = time >= last_ns_ && time <= from.to_ns(from.last_ticks);
    return is_possible || mark_in(open_[innermost].begin) == 0 ? innermost : open_.size();
  }

  void take_end(record end, std::size_t depth) {
    if (depth >= open_.size()) return;
    std::int64_t const time = time_of(ticks_of(end, open_[depth].begin), true);
    // The ends of scopes inside this one were skipped. But a span's next phase may outlast it.
    for (std::size_t inner = open_.size() - 1; inner > depth && open_[depth].is_scope; --inner) {
      if (open_[inner].is_scope) close(inner, time, true);
    }
    close(depth, time, false);
  }

  /// The index of the span, or the number of open spans if it is not among them.
  TRACELET_DETAIL_LIGHT std::size_t find_open(record target) const noexcept {
    for (std::size_t i = open_.size(); i-- > 0;) {
      if (target_of(open_[i].begin) == target) return i;
    }
    return open_.size();
  }

  TRACELET_DETAIL_LIGHT std::byte const* take_event(record r, std::byte const* start,
                                                    std::byte const* end, std::size_t target) {
    std::uint32_t const id = r.head & site_id_mask;
    if (id - 1 >= shared_->from->sites.size()) return nullptr;
    site_view const& site = shared_->from->sites[id - 1];
    std::int64_t const time = time_of(epoch_ | r.low, false);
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
    } else if (open_.push({r, time, held_.size(), site.kind == site_kind::scope})) {
      if (!site.schema.empty()) held_.append(bytes);
      write_event(event_kind::begin, id, time, 0, open_.size() - 1);
    }
    return next;
  }

  /// The record that ends the span which `begin` began, if that comes next. Otherwise null.
  TRACELET_DETAIL_INLINE std::byte const* end_of_leaf(record begin, site_kind kind,
                                                      std::byte const* at,
                                                      std::byte const* end) const noexcept {
    if (kind == site_kind::span && end - at >= record_size &&
        get_raw<record>(at) == target_of(begin)) {
      at += record_size;
    } else if (kind != site_kind::scope) {
      return nullptr;
    }
    if (muted_ || end - at < record_size) return nullptr;
    auto const next = get_raw<record>(at);
    return next.head < site_head && has_mark_of(next, begin) ? at : nullptr;
  }

  TRACELET_DETAIL_INLINE void place_leaf(event& leaf, std::int64_t start_ns,
                                         std::int64_t end_ns) const noexcept {
    leaf.kind = event_kind::span;
    leaf.announced = true;
    leaf.depth = static_cast<std::uint32_t>(open_.size());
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
    std::uint64_t const epoch = epoch_;
    std::int64_t last_ns = last_ns_;
    std::size_t count = 0;
    for (; count < std::size(shared_->leaves) && end - at >= 2 * record_size;
         at += 2 * record_size) {
      auto const begin = get_raw<record>(at);
      auto const next = get_raw<record>(at + record_size);
      std::uint32_t const id = begin.head & site_id_mask;
      if ((begin.head & target_head) != site_head || id - 1 >= sites.size() ||
          (next.head ^ mark_in(begin)) != epoch >> 32U)
        break;
      site_view const& site = sites[id - 1];
      std::int64_t const start_ns = to_ns(epoch | begin.low);
      std::int64_t const end_ns = to_ns(epoch | next.low);
      if (site.kind != site_kind::scope || !site.schema.empty() || start_ns < last_ns ||
          end_ns < start_ns)
        break;
      event& leaf = shared_->leaves[count++];
      leaf.name_id = id;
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
    if (kind == site_kind::counter) return write_event(event_kind::counter, id, time, 0, 0);
    if (kind == site_kind::instant || kind == site_kind::step) {
      event_.scope = kind == site_kind::step ? event_scope::process : event_scope::thread;
      write_event(event_kind::instant, id, time, 0, 0);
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

  std::size_t held_end(std::size_t depth) const noexcept {
    return depth + 1 < open_.size() ? open_[depth + 1].held : held_.size();
  }

  TRACELET_DETAIL_COLD void annotate(std::size_t depth, std::int64_t time,
                                     std::span<std::byte const> note) noexcept {
    if (depth >= open_.size()) return;
    // Viewers bind an arrow to the span that is innermost at its time.
    for (field const& f : shared_->reader.fields()) {
      if (f.kind != field_kind::flow_in) continue;
      open_[depth].arrival_ns = depth + 1 == open_.size() ? time : after_child;
    }
    std::size_t const at = held_end(depth);
    if (held_.extend(note.size()) == nullptr) return;
    std::memmove(&held_[at] + note.size(), &held_[at], held_.size() - note.size() - at);
    std::memcpy(&held_[at], note.data(), note.size());
    while (++depth < open_.size()) open_[depth].held += note.size();
  }

  TRACELET_DETAIL_LIGHT void close(std::size_t depth, std::int64_t time, bool unfinished) {
    open_span const span = open_[depth];
    std::size_t const size = held_end(depth) - span.held;
    shared_->reader.clear();
    if (size != 0) read_held(depth, shared_->reader);
    if (span.arrival_ns > span.start_ns) add_flow_delay(span, time);
    if (depth != 0 && open_[depth - 1].arrival_ns == after_child)
      open_[depth - 1].arrival_ns = time;
    if (unfinished) shared_->reader.add(unfinished_mark);
    write_event(event_kind::span, span.begin.head & site_id_mask, span.start_ns,
                time - span.start_ns, depth);
    open_.erase(depth);
    if (size == 0) return;
    held_.erase(span.held, size);
    for (; depth < open_.size(); ++depth) open_[depth].held -= size;
  }

  TRACELET_DETAIL_INLINE void add_flow_delay(open_span const& span, std::int64_t end_ns) noexcept {
    std::int64_t const delay =
        (span.arrival_ns < end_ns ? span.arrival_ns : end_ns - 1) - span.start_ns;
    if (delay > 0) shared_->reader.add(integer_field(flow_delay_key, delay));
  }

  TRACELET_DETAIL_LIGHT void read_held(std::size_t depth, payload_reader& reader) const noexcept {
    std::byte const* const end = held_.data() + held_end(depth);
    for (std::byte const* at = held_.data() + open_[depth].held; at != nullptr && at != end;) {
      std::uint32_t const id = get_raw<record>(at).head & site_id_mask;
      at = reader.read(shared_->from->sites[id - 1].schema, at + sizeof(record), end);
    }
  }

  TRACELET_DETAIL_INLINE void unmute(bool keeps_open) {
    muted_ = false;
    if (!keeps_open) {
      open_.clear();
      held_.clear();
    }
    announce_open(shared_->reader, *shared_->sink);
  }

  /// Writes an event with the reader's fields.
  TRACELET_DETAIL_LIGHT void write_event(event_kind kind, std::uint32_t id, std::int64_t time,
                                         std::int64_t duration, std::size_t depth) {
    if (muted_) return;
    event_.kind = kind;
    event_.announced = kind == event_kind::span;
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
  buffer<open_span> open_;
  buffer<std::byte> held_;  // copies, since a streamed span outlasts its chunk
  event event_;
  std::uint64_t epoch_ = 0, index_ = 0, name_hash_ = 0;
  std::int64_t last_ns_ = 0, shift_ns_ = 0;
  std::uint32_t offset_ = 0;
  bool started_ = false, muted_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
