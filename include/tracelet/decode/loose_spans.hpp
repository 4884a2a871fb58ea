#pragma once

#include <tracelet/base/fixed_string.hpp>
#include <tracelet/base/heap_sort.hpp>
#include <tracelet/base/text.hpp>
#include <tracelet/base/utf8.hpp>
#include <tracelet/chunks/hash_tree.hpp>
#include <tracelet/chunks/snapshot.hpp>
#include <tracelet/decode/payload.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/event/thread_key.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Spans outside any thread's nesting. An async span is put together from records of several
/// threads, and a track's spans are put in order, so both wait here until all threads have been
/// read.
class loose_spans {
 public:
  enum class part : std::uint8_t { begin, note, end, still_open, on_track };

  struct piece {
    std::uint64_t group;  // an async span's id, or a track's thread id
    std::int64_t begin_ns, end_ns;
    std::uint32_t site, tid;
    part what;
    std::uint32_t size = 0;
    std::size_t offset = 0;   // of its values
    std::uint64_t order = 0;  // of its arrival
  };

  struct known_track : hash_node {
    known_track* older;
    std::uint32_t tid, name_size;
    char name[64];
  };

  /// The values in front of a track span's name.
  static constexpr std::size_t track_values = 4;

  explicit loose_spans(scratch& memory) noexcept
      : memory_(&memory), pieces_(memory), values_(memory) {}
  loose_spans(loose_spans const&) = delete;
  loose_spans& operator=(loose_spans const&) = delete;
  ~loose_spans() { forget_tracks(); }

  /// Spans that there was no memory for, or whose times make no sense.
  std::uint64_t dropped = 0;
  /// Async spans that a ring has overwritten in part: those that are gone though their begins are
  /// not, less those that are here though their begins are not.
  std::int64_t overwritten = 0;

  TRACELET_DETAIL_COLD void add(piece p, std::span<std::byte const> values = {}) noexcept {
    p.offset = values_.size();
    if (p.order == 0) p.order = ++arrivals_;
    p.size = static_cast<std::uint32_t>(values.size());
    bool const was_exhausted = memory_->exhausted();
    if (values_.append(values) && pieces_.add(p)) return;
    // Better a trace that lacks these than none.
    memory_->set_exhausted(was_exhausted);
    incomplete_ = true;
    if (p.what != part::begin) ++dropped;
  }

  /// The track's thread id. A new one is announced to `sink` as a thread.
  TRACELET_DETAIL_COLD std::uint32_t track(std::string_view name, std::uint32_t pid,
                                           event_sink& sink) {
    if (name.size() == thread_track_name_size && name[0] == '\0')
      return get_raw<std::uint32_t>(name.data() + 1);
    hash_node*& known = find_link(tracks_, hash_text(name));
    if (known != nullptr) return static_cast<known_track*>(known)->tid;
    std::uint32_t const tid = newest_track_ != nullptr ? newest_track_->tid + 1 : first_track_id;
    if (auto* const added = memory_->make<known_track>()) {
      added->hash = hash_text(name);
      added->older = std::exchange(newest_track_, added);
      added->tid = tid;
      added->name_size =
          static_cast<std::uint32_t>(copy_parts(added->name, {cut_text(name, sizeof added->name)}));
      known = added;
    }
    sink.write({.kind = event_kind::thread_name, .pid = pid, .tid = tid, .name = name});
    return tid;
  }

  known_track const* newest_track() const noexcept { return newest_track_; }

  /// Writes all that is whole. The rest stays, unless this is the end of the trace.
  TRACELET_DETAIL_COLD void write_whole(snapshot const& from, payload_reader& reader,
                                        event_sink& sink, bool at_end) {
    heap_sort(pieces_.data(), pieces_.size(), precedes);
    std::size_t kept = 0;
    for (std::size_t first = 0, last = 0; first < pieces_.size(); first = last) {
      do {
        ++last;
      } while (last < pieces_.size() && pieces_[last].what != part::on_track &&
               pieces_[last].group == pieces_[first].group);
      one_span const parts{pieces_.data() + first, pieces_.data() + last};
      if (write_one(parts, from, reader, sink, at_end)) continue;
      for (piece const& p : parts) pieces_[kept++] = p;
    }
    pieces_.truncate(kept);
    if (!at_end) return;
    clear();
    forget_tracks();
  }

  buffer<piece> const& pieces() const noexcept { return pieces_; }
  std::span<std::byte const> values_of(piece const& p) const noexcept {
    return {values_.data() + p.offset, p.size};
  }
  void clear() noexcept {
    pieces_.clear();
    values_.clear();
  }

 private:
  /// The pieces of one span.
  struct one_span {
    piece const *first, *last;
    piece const* begin() const noexcept { return first; }
    piece const* end() const noexcept { return last; }
  };

  static bool precedes(piece const& a, piece const& b) noexcept {
    bool const on_track = a.what == part::on_track;
    if (on_track != (b.what == part::on_track)) return !on_track;
    if (a.group != b.group) return a.group < b.group;
    if (a.what != b.what) return a.what < b.what;
    if (a.begin_ns != b.begin_ns) return a.begin_ns < b.begin_ns;
    return a.end_ns != b.end_ns ? a.end_ns > b.end_ns : a.order < b.order;
  }

  /// False if more of the span is still to come.
  TRACELET_DETAIL_COLD bool write_one(one_span parts, snapshot const& from, payload_reader& reader,
                                      event_sink& sink, bool at_end) {
    piece const* begin = nullptr;
    piece const* end = nullptr;  // or else the slot that says that it is open
    for (piece const& p : parts) {
      if (p.what == part::begin || p.what == part::on_track) begin = &p;
      if (p.what >= part::end && end == nullptr) end = &p;
    }
    bool const ended = end != nullptr && end->what != part::still_open;
    if (!at_end && (begin == nullptr || !ended)) return false;
    if (begin == nullptr && end == nullptr) return true;
    // A span is counted in the file that has its begin, unless a ring has overwritten that.
    bool const overwrites = from.totals.overwritten != 0;
    std::uint64_t const cut = from.totals.cut_ticks;
    // One that was open at a `clear` has lost no more than its arguments.
    bool const was_open = begin == nullptr && from.totals.cleared_ticks != 0 &&
                          end->begin_ns <= from.to_ns(from.totals.cleared_ticks);
    if (begin == nullptr && (!(overwrites || incomplete_ || was_open) ||
                             (cut != 0 && end->begin_ns <= from.to_ns(cut))))
      return true;
    // No slot holds it, and it did not begin after the slots were read: it has ended.
    if (end == nullptr && (overwrites || incomplete_) &&
        begin->begin_ns <= from.to_ns(from.first_ticks)) {
      overwritten += overwrites ? 1 : 0;
      return true;
    }
    if (begin == nullptr && !was_open) --overwritten;

    piece const& main = begin != nullptr ? *begin : *end;
    if (main.site - 1 >= from.sites.size()) return true;
    std::int64_t const end_ns = ended ? end->end_ns : from.to_ns(from.last_ticks);
    event e{.kind = event_kind::async_span,
            .pid = static_cast<std::uint32_t>(from.totals.pid),
            .tid = main.tid,
            .name_id = main.site,
            .site = from.names[main.site - 1].number,
            .name = from.sites[main.site - 1].name,
            .category = from.sites[main.site - 1].category,
            .time_ns = main.begin_ns > 0 ? main.begin_ns : 0,
            .id = main.group};
    e.duration_ns = end_ns > e.time_ns ? end_ns - e.time_ns : 0;
    read_args(parts, from, reader);
    if (!ended) reader.add(unfinished_arg);
    if (main.what == part::on_track) {
      // A device reports 0 for a time that it does not know.
      constexpr std::int64_t hour_ns = 3'600'000'000'000;
      std::int64_t const length_ns = end_ns - main.begin_ns;
      std::int64_t const error_ns = length_ns < main.begin_ns ? length_ns : main.begin_ns;
      if (error_ns < -hour_ns) return ++dropped, true;
      if (error_ns < 0) reader.add(clamped_arg);
      e.duration_ns = length_ns > 0 ? length_ns : 0;
    }
    e.args = reader.fields();
    if (main.what == part::on_track && !e.args.empty()) {
      e.kind = event_kind::span;
      e.name = e.args[0].text;
      e.id = e.name_id = 0;
      e.args = e.args.subspan(1);
    }
    sink.write(e);
    return true;
  }

  TRACELET_DETAIL_COLD void read_args(one_span parts, snapshot const& from,
                                      payload_reader& reader) const noexcept {
    reader.clear();
    for (piece const& p : parts) {
      if (p.size == 0) continue;
      std::byte const* const values = values_.data() + p.offset;
      std::size_t const before = reader.size();
      reader.read(from.sites[p.site - 1].schema, values, values + p.size);
      reader.erase(before, p.what == part::on_track ? track_values : 1);
    }
  }

  TRACELET_DETAIL_COLD void forget_tracks() noexcept {
    while (newest_track_ != nullptr)
      memory_->release(std::exchange(newest_track_, newest_track_->older));
    tracks_ = nullptr;
  }

  scratch* memory_;
  buffer<piece> pieces_;
  buffer<std::byte> values_;
  hash_node* tracks_ = nullptr;
  known_track* newest_track_ = nullptr;
  std::uint64_t arrivals_ = 0;
  bool incomplete_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
