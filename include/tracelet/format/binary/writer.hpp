#pragma once

#include <bit>
#include <cstdint>
#include <tracelet/base/intern_table.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/event/thread_stacks.hpp>
#include <tracelet/format/binary/blocks.hpp>
#include <tracelet/format/digest.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Writes tracelet's own format. `finish` alone, on a fresh writer, completes a file that another
/// has written up to a `flush`.
class binary_writer final : public event_sink {
 public:
  /// The names and keys seen so far are forgotten whenever they take over `table_limit` bytes.
  binary_writer(byte_sink& out, scratch& memory, std::size_t table_limit = 1U << 20) noexcept
      : out_(out, memory),
        table_(memory),
        open_(memory),
        table_limit_(memory.is_static() && table_limit > static_limit ? static_limit
                                                                      : table_limit) {}

  TRACELET_DETAIL_COLD void start(trace_info const& info) override {
    if (!out_.ready()) return;
    out_.file_header();
    flush(info);
  }

  void write(event const& e) override {
    if (!out_.ready()) return;
    if (thread_key(e) != thread_) write_thread(e);
    if (table_.weight() > table_limit_) forget();
    // For each open span, the number of arguments that its `begin` had.
    buffer<std::uint64_t>& open = open_.of(thread_);
    if (e.kind == event_kind::span && e.announced && e.depth < open.size()) {
      write_end(e, e.depth + 1 == open.size(), static_cast<std::size_t>(open[e.depth]));
      open.erase(e.depth);
    } else {
      if (e.kind == event_kind::begin) open.push(e.args.size());
      write_event(e, e.kind, e.duration_ns);
    }
  }

  void write_leaves(leaves row) override {
    if (!out_.ready()) return;
    if (thread_key(row.spans[0]) != thread_) write_thread(row.spans[0]);
    if (table_.weight() > table_limit_) forget();
    for (auto rest = row.spans; !(rest = write_plain_leaves(rest)).empty();
         rest = rest.subspan(1)) {
      write_event(rest[0], event_kind::begin, 0);
      write_end(rest[0], true, rest[0].args.size());
    }
  }

  TRACELET_DETAIL_COLD void flush(trace_info const& info) override {
    if (!out_.ready()) return;
    write_info(info);
    out_.end_block();
  }

  TRACELET_DETAIL_COLD void finish(trace_info const& info) override {
    if (!out_.ready()) return;
    forget();  // the reader may know keys from another writer
    write_info(info);
    open_record(record::finish);
    out_.end_block();
  }

  // A checkpoint is `open_checkpoint`, the names of threads and the begins of all open spans, and
  // `close_checkpoint`.
  TRACELET_DETAIL_COLD void open_checkpoint(std::int64_t now_ns) {
    out_.end_block();
    forget();
    open_record(record::details);
    field const state[] = {integer_field(binary_format::checkpoint_key, now_ns),
                           {field_kind::unsigned_integer, {}, time_},
                           {field_kind::unsigned_integer, {}, thread_}};
    write_values(state);
  }
  TRACELET_DETAIL_COLD void add_to_checkpoint(event const& e) {
    std::uint64_t const kind = std::uint64_t{e.site} << 32U | static_cast<std::uint64_t>(e.kind);
    field const parts[] = {{field_kind::unsigned_integer, {}, kind},
                           {field_kind::unsigned_integer, {}, thread_key(e)},
                           integer_field({}, e.time_ns),
                           text_field({}, e.name),
                           text_field({}, e.category)};
    write_values(parts);
  }
  TRACELET_DETAIL_COLD void close_checkpoint(trace_info const& info) {
    write_fields({});
    changes_ = {};
    flush(info);
  }

 private:
  // A static area cannot give back what a growing table has left behind.
  static constexpr std::size_t static_limit = 16 * 1024;

  using record = binary_format::record;
  using shape = binary_format::shape;

  // Small enough that, multiplied by the number of names, it still fits a record's first number.
  static constexpr std::uint64_t plain_step_limit = std::uint64_t{1} << 32;
  // The tags in the table's keys. Those below stand for a `name_id`.
  static constexpr std::uint64_t key_tag = binary_format::name_id_limit;
  static constexpr std::uint64_t name_tag = key_tag + 1;

  struct recent_name {
    std::uint16_t id, number;

    bool is_of(event const& e) const noexcept { return id != 0 && id == e.name_id; }
  };

  void open_record(record r) {
    out_.number(binary_format::head(shape::general, static_cast<std::uint64_t>(r)));
  }

  /// From the end of the last event to `time_ns`, modulo 2^64. Moves on by `duration` more.
  std::uint64_t advance(std::int64_t time_ns, std::uint64_t duration) noexcept {
    std::uint64_t const step = static_cast<std::uint64_t>(time_ns) - time_;
    time_ += step + duration;
    return step;
  }

  /// Writes those at the front that take two numbers each, and returns the rest. It works on copies
  /// of the members, which each byte that is stored might otherwise have changed.
  std::span<event const> write_plain_leaves(std::span<event const> spans) {
    std::span<char> const room = out_.free_room();
    if (room.size() < 2 * varint_bound * spans.size()) return spans;
    char* out = room.data();
    std::uint64_t time = time_;
    std::uint64_t const names = names_;
    for (; !spans.empty(); spans = spans.subspan(1)) {
      event const& e = spans[0];
      recent_name const name = recent_[e.name_id % std::size(recent_)];
      std::uint64_t const step = static_cast<std::uint64_t>(e.time_ns) - time;
      auto const duration = static_cast<std::uint64_t>(e.duration_ns);
      if (!name.is_of(e) || !e.args.empty() || (step | duration) >= plain_step_limit) break;
      out = put_varint(out, binary_format::head(shape::plain_begin, step * names + name.number));
      out = put_varint(out, binary_format::head(shape::plain_end, duration));
      time += step + duration;
    }
    time_ = time;
    out_.fill_to(out);
    return spans;
  }

  void write_end(event const& e, bool innermost, std::size_t known_args) {
    auto const duration = static_cast<std::uint64_t>(e.duration_ns);
    std::uint64_t const step = advance(e.time_ns, duration) + duration;
    bool const has_more = e.args.size() > known_args;
    if (innermost && !has_more && step < plain_step_limit) {
      return out_.number(binary_format::head(shape::plain_end, step));
    }
    open_record(record::end);
    out_.number(e.depth);
    out_.number(zigzag(step));
    write_fields(has_more ? e.args.subspan(known_args) : field_list{});
  }

  void write_event(event const& e, event_kind kind, std::int64_t duration_ns) {
    std::uint64_t const name = name_number(e);
    auto const duration = static_cast<std::uint64_t>(duration_ns);
    std::uint64_t const step = advance(e.time_ns, duration);
    if (e.args.empty() && e.id == 0 && e.scope == event_scope::thread) {
      if (kind == event_kind::begin && duration == 0 && step < plain_step_limit) {
        return out_.number(binary_format::head(shape::plain_begin, step * names_ + name));
      }
      if (kind == event_kind::span && zigzag(step) < plain_step_limit) {
        out_.number(binary_format::head(shape::plain_span, zigzag(step) * names_ + name));
        return out_.number(duration);
      }
    }
    bool const is_long = duration != 0 || e.id != 0;
    open_record(record::event);
    out_.number(static_cast<std::uint64_t>(kind) |
                static_cast<std::uint64_t>(e.scope) << binary_format::scope_shift |
                (is_long ? binary_format::has_duration_and_id : 0));
    out_.number(name);
    out_.number(zigzag(step));
    if (is_long) {
      out_.number(duration);
      out_.number(e.id);
    }
    write_fields(e.args);
  }

  TRACELET_DETAIL_INLINE std::uint64_t name_number(event const& e) {
    recent_name const recent = recent_[e.name_id % std::size(recent_)];
    return recent.is_of(e) ? recent.number : look_up_name(e);
  }

  TRACELET_DETAIL_NOINLINE std::uint64_t look_up_name(event const& e) {
    std::uint32_t const id = e.name_id < binary_format::name_id_limit ? e.name_id : 0;
    std::uint64_t const tag = name_tag + e.name.size() + (std::uint64_t{e.site} << 32U);
    std::uint64_t& known = id != 0 ? table_.at(id) : table_.at(tag, e.name, e.category);
    if (known == 0) {
      known = ++names_;
      open_record(record::name);
      out_.number(id);
      out_.text(e.name);
      out_.text(e.category);
      out_.number(e.site);
    }
    if (id != 0 && known <= UINT16_MAX) {
      recent_[id % std::size(recent_)] = {static_cast<std::uint16_t>(id),
                                          static_cast<std::uint16_t>(known - 1)};
    }
    return known - 1;
  }

  void write_fields(field_list fields) {
    write_values(fields);
    out_.number(static_cast<std::uint64_t>(field_kind::close));
  }

  TRACELET_DETAIL_NOINLINE void write_values(field_list fields) {
    for (field const& f : fields) {
      write_key(f);
      switch (f.kind) {
        case field_kind::null:
        case field_kind::object:
        case field_kind::array:
        case field_kind::close: break;
        case field_kind::integer: out_.number(zigzag(f.bits)); break;
        case field_kind::real:
        case field_kind::real32: out_.eight_bytes(f.bits); break;
        case field_kind::text: out_.text(f.text); break;
        default: out_.number(f.bits);
      }
    }
  }

  void write_key(field const& f) {
    std::uint64_t key = binary_format::no_key;
    if (!f.key.empty()) {
      std::uint64_t& known = table_.at(key_tag, f.key);
      key = known != 0 ? known : binary_format::new_key;
      if (known == 0) known = binary_format::first_key + keys_++;
    }
    out_.number(key << binary_format::key_shift | static_cast<std::uint64_t>(f.kind));
    if (key == binary_format::new_key) out_.text(f.key);
  }

  TRACELET_DETAIL_COLD void write_thread(event const& e) {
    thread_ = thread_key(e);
    open_record(record::thread);
    out_.number(e.pid);
    out_.number(e.tid);
  }

  TRACELET_DETAIL_COLD void forget() {
    open_record(record::forget);
    table_.clear();
    for (recent_name& recent : recent_) recent = {};
    names_ = keys_ = 0;
  }

  TRACELET_DETAIL_COLD void write_info(trace_info const& info) {
    if (changes_.in_details(info)) {
      if (table_.weight() > table_limit_) forget();
      open_record(record::details);
      write_fields(info.details);
    }
    if (!changes_.in_numbers(info)) return;
    open_record(record::info);
    out_.number(zigzag(static_cast<std::uint64_t>(info.base_time_ns)));
    out_.number(zigzag(static_cast<std::uint64_t>(info.rank)));
    out_.number(info.dropped_events);
    out_.number(info.overwritten_events);
    out_.eight_bytes(std::bit_cast<std::uint64_t>(info.clock_cost_ns));
    out_.eight_bytes(std::bit_cast<std::uint64_t>(info.clock_resolution_ns));
    out_.number(info.truncated ? 1 : 0);
  }

  block_writer out_;
  intern_table table_;
  recent_name recent_[512]{};  // spares most events the table
  thread_stacks<std::uint64_t> open_;
  info_changes changes_;
  std::size_t table_limit_;
  std::uint64_t thread_ = 0, time_ = 0, names_ = 0, keys_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
