#pragma once

#include <tracelet/base/fixed_string.hpp>
#include <tracelet/base/heap_sort.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/store/payload.hpp>
#include <tracelet/store/snapshot.hpp>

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
    std::uint64_t group;  // an async span's id, or a track's number
    std::int64_t begin_ns, end_ns;
    std::uint32_t site, tid;
    part what;
    std::uint32_t size = 0;
    std::size_t offset = 0;  // of its values
  };

  static constexpr std::uint32_t first_track_id = 2'000'000'000;
  /// The values in front of a track span's name.
  static constexpr std::size_t track_values = 4;

  explicit loose_spans(scratch& memory) noexcept
      : memory_(&memory), pieces_(memory), values_(memory), tracks_(memory) {}

  /// Spans that there was no memory for.
  std::uint64_t dropped = 0;
  /// Async spans that a ring has overwritten in part: those that are gone though their begins are
  /// not, less those that are here though their begins are not.
  std::int64_t overwritten = 0;

  TRACELET_DETAIL_COLD void add(piece p, std::span<std::byte const> values = {}) noexcept {
    p.offset = values_.size();
    p.size = static_cast<std::uint32_t>(values.size());
    bool const was_exhausted = memory_->exhausted();
    if (values_.append(values) && pieces_.push(p)) return;
    // Better a trace that lacks these than none.
    memory_->set_exhausted(was_exhausted);
    incomplete_ = true;
    if (p.what != part::begin) ++dropped;
  }

  /// The track's number. A new one is announced to `sink` as a thread.
  TRACELET_DETAIL_COLD std::uint32_t track(std::string_view name, std::uint32_t pid,
                                           event_sink& sink) {
    std::uint64_t const hash = hash_text(name);
    std::uint32_t number = 0;
    while (number < tracks_.size() && tracks_[number] != hash) ++number;
    if (number == tracks_.size() && tracks_.push(hash)) {
      sink.write({.kind = event_kind::thread_name,
                  .pid = pid,
                  .tid = first_track_id + number,
                  .name = name});
    }
    return number;
  }

  /// Writes all that is whole. The rest is kept, unless this is the end of the trace.
  TRACELET_DETAIL_COLD void write_whole(snapshot const& from, payload_reader& reader,
                                        event_sink& sink, bool at_end) {
    if (pieces_.size() == kept_ && !at_end) return;
    heap_sort(pieces_.data(), pieces_.size(), precedes);
    kept_ = 0;
    for (std::size_t first = 0, last = 0; first < pieces_.size(); first = last) {
      do {
        ++last;
      } while (last < pieces_.size() && pieces_[last].what != part::on_track &&
               pieces_[last].group == pieces_[first].group);
      one_span const parts{pieces_.data() + first, pieces_.data() + last};
      if (write_one(parts, from, reader, sink, at_end)) continue;
      for (piece const& p : parts) pieces_[kept_++] = p;
    }
    pieces_.truncate(kept_);
    compact();
    if (at_end) tracks_.clear();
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
    return a.end_ns != b.end_ns ? a.end_ns > b.end_ns : a.offset < b.offset;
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
    // It began in an earlier file of this run, or in a parent process, and is counted there.
    std::uint64_t const cut = from.totals.cut_ticks;
    if (begin == nullptr && cut != 0 && end->begin_ns <= from.to_ns(cut)) return true;
    bool const overwrites = from.totals.overwritten != 0;
    // No slot holds it, and it did not begin after the slots were read: it has ended.
    if (end == nullptr && (overwrites || incomplete_) &&
        begin->begin_ns <= from.to_ns(from.first_ticks)) {
      overwritten += overwrites ? 1 : 0;
      return true;
    }
    if (begin == nullptr) --overwritten;

    piece const& main = begin != nullptr ? *begin : *end;
    if (main.site - 1 >= from.sites.size()) return true;
    std::int64_t const end_ns = ended ? end->end_ns : from.to_ns(from.last_ticks);
    event e{.kind = event_kind::async_span,
            .pid = static_cast<std::uint32_t>(from.totals.pid),
            .tid = main.tid,
            .name_id = main.site,
            .name = from.sites[main.site - 1].name,
            .category = from.sites[main.site - 1].category,
            .time_ns = main.begin_ns > 0 ? main.begin_ns : 0,
            .id = main.group};
    e.duration_ns = end_ns > e.time_ns ? end_ns - e.time_ns : 0;
    read_args(parts, from, reader);
    if (!ended) reader.add(unfinished_mark);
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

  TRACELET_DETAIL_COLD void compact() noexcept {
    if (pieces_.empty()) return values_.clear();
    buffer<std::byte> kept(*memory_);
    for (piece& p : pieces_) {
      std::size_t const offset = kept.size();
      if (!kept.append({values_.data() + p.offset, p.size})) p.size = 0;
      p.offset = offset;
    }
    values_.clear();
    values_.append(kept.view());
  }

  scratch* memory_;
  buffer<piece> pieces_;
  buffer<std::byte> values_;
  buffer<std::uint64_t> tracks_;
  std::size_t kept_ = 0;
  bool incomplete_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
