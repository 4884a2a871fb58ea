#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <tracelet/base/buffer.hpp>
#include <tracelet/base/text.hpp>
#include <tracelet/chunks/site_names.hpp>
#include <tracelet/chunks/site_text.hpp>
#include <tracelet/event/event.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The published part of a chunk. Offsets count from the chunk's start.
struct segment {
  std::byte const* data;  // null if it lies in a file
  std::uint64_t index;
  std::uint32_t carried, size;
  std::uint64_t file_offset = 0;  // or where its copy is to go
  bool is_in_use = false;         // it is a chunk of the trace buffer, and no copy
};

/// Tells the records of a thread apart, and their order.
constexpr std::uint64_t place_of(segment const& s, std::size_t offset) noexcept {
  return s.index * chunk_size_limit + offset;
}

/// How far a thread's records have been read.
struct read_position {
  /// Returns the offset of the first record that is new.
  std::uint32_t move_behind(segment const& s) noexcept {
    std::uint32_t const first = !has_started       ? std::uint32_t{sizeof(chunk)}
                                : s.index == index ? offset
                                                   : s.carried;
    *this = {s.index, epoch, s.size, true};
    return first;
  }

  std::uint64_t index = 0, epoch = 0;
  std::uint32_t offset = 0;
  bool has_started = false;
};

/// The file that a snapshot's segments lie in.
class segment_source {
 public:
  [[nodiscard]] virtual bool read(segment const& s, std::byte* to) noexcept = 0;

 protected:
  ~segment_source() = default;
};

struct text_range {
  std::uint32_t offset, size;
};

struct thread_view {
  thread_block* block;  // null if read from a file
  std::uint64_t serial;
  std::uint64_t events;
  read_cursor consumed;
  std::uint32_t tid, first_segment = 0, segment_count = 0;
  text_range name = {};
  std::uint8_t tag = 0;
  bool dead = false, has_strays = false;
  std::uint64_t moving_sites = 0;
};

struct fact_view {
  field_kind kind;
  bool from_user;
  std::uint64_t bits;
  text_range key, text;
};

/// All that a trace held at one moment, in a tracer's memory or in its journal.
struct snapshot {
  TRACELET_DETAIL_COLD explicit snapshot(scratch& memory) noexcept
      : sites(memory),
        names(memory),
        facts(memory),
        threads(memory),
        segments(memory),
        async_slots(memory),
        text(memory),
        copies(memory),
        details_(memory),
        loaded_(memory),
        room_for_sites_(memory.capacity() / 4 * 3) {}

  trace_root totals{};                            // its losses include those of the threads
  std::uint64_t first_ticks = 0, last_ticks = 0;  // before and after it was taken
  buffer<site_view> sites;                        // by id, less one
  site_names names;                               // to be updated when sites are added
  buffer<fact_view> facts;
  buffer<thread_view> threads;  // newest first
  buffer<segment> segments;
  buffer<async_slot> async_slots;  // those in use
  buffer<char> text;
  buffer<std::byte> copies;  // of chunks that could be reused while they are read
  segment_source* source = nullptr;

  /// Of a journal's log, only the chunks between these positions are taken. The first follows from
  /// `log_limit`, the most bytes that are wanted. With a last, no chunk that is in use is taken.
  std::uint64_t first_logged = 0, last_logged = UINT64_MAX, log_limit = UINT64_MAX;
  std::uint64_t logged_end = 0;  // the position behind the last that was taken
  bool is_whole() const noexcept { return last_logged == UINT64_MAX; }

  /// Further details, which the write adds to those of the trace.
  std::span<field const> notes = {};

  std::uint64_t fact_changes = 0;  // as the catalog counts them
  std::size_t facts_size = 0;      // their part of `text`

  /// For the next one. The sites and facts stay, since they seldom change.
  void clear() noexcept {
    threads.clear();
    segments.clear();
    async_slots.clear();
    text.truncate(facts_size);
  }

  std::span<segment const> segments_of(thread_view const& thread) const noexcept {
    return {segments.data() + thread.first_segment, thread.segment_count};
  }

  /// Valid until the next call. Null if they cannot be read.
  TRACELET_DETAIL_COLD std::byte const* bytes_of(segment const& s) noexcept {
    if (s.data != nullptr) return s.data;
    return loaded_.cover(s.size) && source->read(s, loaded_.data()) ? loaded_.data() : nullptr;
  }

  /// Null if the record is damaged.
  site_view const* site_of(record r) const noexcept {
    std::size_t const index = (r.head & site_id_mask) - std::size_t{1};
    return index < sites.size() ? &sites[index] : nullptr;
  }

  TRACELET_DETAIL_COLD text_range keep(std::string_view more) noexcept {
    auto const offset = static_cast<std::uint32_t>(text.size());
    return {offset, text.append(more) ? static_cast<std::uint32_t>(more.size()) : 0};
  }
  std::string_view view(text_range range) const noexcept {
    return {text.data() + range.offset, range.size};
  }

  TRACELET_DETAIL_COLD void add_fact(fact_entry const& fact, char const* bytes) noexcept {
    text_range const key = keep({bytes, fact.key_size});
    facts.add(
        {fact.kind, fact.from_user != 0, fact.bits, key, keep({bytes + key.size, fact.text_size})});
  }

  /// Adds a thread whose segments start at `first_segment` and are the last ones. `events_before`
  /// is from the first of them.
  TRACELET_DETAIL_INLINE void add_thread(thread_view thread, std::size_t first_segment,
                                         std::string_view name, std::uint64_t dropped,
                                         std::uint64_t events_before) noexcept {
    thread.first_segment = static_cast<std::uint32_t>(first_segment);
    thread.segment_count = static_cast<std::uint32_t>(segments.size() - first_segment);
    thread.name = keep(name);
    threads.add(thread);
    totals.dropped += dropped;
    if (events_before > thread.consumed.events) {
      totals.overwritten += events_before - thread.consumed.events;
    }
  }

  /// Gives nanoseconds from the trace's start. The clock may wrap, or stand before the start. A
  /// loop that stores much is faster with a copy of its own.
  struct time_scale {
    std::uint64_t origin;
    double ns_per_tick;

    std::int64_t operator()(std::uint64_t ticks) const noexcept {
      std::int64_t const elapsed = static_cast<std::int64_t>((ticks - origin) << 1U) / 2;
      return to_whole_ns(static_cast<double>(elapsed) * ns_per_tick);
    }
  };

  time_scale scale() const noexcept {
    return {totals.origin_ticks, std::bit_cast<double>(totals.ns_per_tick)};
  }
  TRACELET_DETAIL_NOINLINE std::int64_t to_ns(std::uint64_t ticks) const noexcept {
    return scale()(ticks);
  }

  /// Rounded, and kept within 36 years, so that a few can be added.
  static std::int64_t to_whole_ns(double ns) noexcept {
    constexpr double limit = 0x1p60;
    if (ns >= 0 && ns < limit) [[likely]] {
      return static_cast<std::int64_t>(ns + 0.5);  // NOLINT(bugprone-incorrect-roundings)
    }
    return static_cast<std::int64_t>(ns >= limit ? limit : ns > -limit ? ns - 0.5 : -limit);
  }

  /// Valid until the next call.
  TRACELET_DETAIL_COLD trace_info describe() noexcept {
    // All the room at once, since a static area cannot reuse what growing leaves behind.
    // And better a short list of sites than no trace: a writer may need this much for each.
    std::size_t count = facts.size() + notes.size() + 6;
    std::size_t needed = 0;
    site_view const* last = sites.begin();
    for (; last != sites.end(); ++last) {
      if (last->line == 0) continue;
      needed += 1280 + 6 * (2 * last->name.size() + last->category.size() + last->file.size());
      if (needed > room_for_sites_) break;
      count += 8;
    }
    details_.cover(count);
    details_.clear();
    add_facts(false);
    add(field_kind::unsigned_integer, "pid", totals.pid);
    if (totals.overwritten != 0 && totals.overwritten_until != 0) {
      add(field_kind::integer, complete_from_key,
          static_cast<std::uint64_t>(to_ns(totals.overwritten_until)));
    }
    details_.append(notes);
    add(field_kind::object, "metadata");
    add_facts(true);
    add(field_kind::close, {});
    add(field_kind::array, "sites");
    for (std::size_t at = 0; sites.data() + at != last; ++at) {
      if (is_counted(sites[at].kind) && sites[at].line != 0) add_site(sites[at], names[at]);
    }
    add(field_kind::close, {});
    return {totals.base_time_ns,
            totals.rank,
            totals.dropped,
            totals.overwritten,
            totals.clock_cost_ns,
            totals.clock_resolution_ns,
            false,
            details_.view()};
  }

  TRACELET_DETAIL_COLD std::string_view fact(std::string_view key) const noexcept {
    for (fact_view const& f : facts) {
      if (!f.from_user && is_same_text(view(f.key), key)) return view(f.text);
    }
    return {};
  }

 private:
  // A field takes much code to make, and so is made only here.
  TRACELET_DETAIL_COLD void add(field_kind kind, std::string_view key,
                                std::uint64_t bits = 0) noexcept {
    details_.add({kind, key, bits});
  }
  TRACELET_DETAIL_COLD void add_text(std::string_view key, std::string_view content) noexcept {
    details_.add(text_field(key, content));
  }
  TRACELET_DETAIL_INLINE void add_site(site_view const& site,
                                       site_names::entry const& own) noexcept {
    add(field_kind::object, {});
    add_text("name", site.name);
    add_text("cat", site.category);
    add_text("file", site.file);
    add(field_kind::integer, "line", site.line);
    if (own.number != 0) add(field_kind::integer, site_key, own.number);
    if (own.names().is_function()) add_text("function", own.names().own_name());
    add(field_kind::close, {});
  }
  TRACELET_DETAIL_COLD void add_facts(bool from_user) noexcept {
    for (fact_view const& f : facts) {
      if (f.from_user == from_user) details_.add({f.kind, view(f.key), f.bits, view(f.text)});
    }
  }

  buffer<field> details_;
  buffer<std::byte> loaded_;
  std::size_t room_for_sites_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
