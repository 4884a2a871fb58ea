#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <tracelet/event/field.hpp>

namespace tracelet {
inline namespace TRACELET_READING_ABI {

enum class event_kind : std::uint8_t {
  /// A span on a thread, whole, with all its arguments. Each span arrives exactly once as this.
  span,
  /// Announces a `span` that will follow, with the arguments known so far. Only for outputs that
  /// follow nesting as it happens; the others ignore it. If the file is rotated meanwhile, the
  /// span is in a later one, which announces it again.
  begin,
  /// A whole span that belongs to no thread's nesting. `id` tells overlapping ones apart.
  async_span,
  async_instant,
  instant,
  /// Each number in `args` is a sample of one series.
  counter,
  /// The parts of an arrow that other tools write as events of their own, matched by category,
  /// name and `id`. Our own arrows are fields of a span.
  flow_start,
  flow_step,
  flow_end,
  /// `name` is the name of thread `tid`, or of process `pid`. The last one given holds.
  thread_name,
  process_name,
  /// The next bytes of the tensor whose "data" argument is `id`, as the text of `args[0]`.
  tensor_data,
};

/// How far an instant reaches. For a `flow_end`: whether it binds to the enclosing span (`thread`)
/// or to the next one that begins.
enum class event_scope : std::uint8_t { thread, process, global, next_span };

/// What every reader produces and every output consumes. Its views last for one call.
///
/// Events come in no overall order. On one thread, `begin`s and their spans come in time order,
/// each span at its end.
struct event {
  event_kind kind = event_kind::instant;
  event_scope scope = event_scope::thread;
  /// For a `span`: a `begin` came first.
  bool announced = false;
  /// For a `begin` or an announced span: its place among the thread's open spans, 0 outermost.
  /// A span that was ended early need not be the innermost.
  std::uint32_t depth = 0;
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  /// If not 0, a small number that stands for this name and category throughout the trace.
  std::uint32_t name_id = 0;
  /// Where several sites have this name: the member "site" of this one's entry in the trace's list
  /// of sites. With 0 it is the first of them.
  std::uint32_t site = 0;
  std::string_view name = {};
  std::string_view category = {};
  std::int64_t time_ns = 0;      // from the trace's start
  std::int64_t duration_ns = 0;  // never negative
  std::uint64_t id = 0;
  /// An announced span's arguments start with those of its `begin`.
  std::span<field const> args = {};

  /// The top-level argument with this key, or null.
  constexpr field const* find(std::string_view key) const noexcept {
    return flat_fields::find_field(args, key);
  }
};

/// What a trace says of itself. Its views last for one call.
struct trace_info {
  std::int64_t base_time_ns = 0;  // the trace's start since the Unix epoch; 0 if unknown
  std::int64_t rank = -1;         // negative if there is none
  std::uint64_t dropped_events = 0;
  std::uint64_t overwritten_events = 0;
  double clock_cost_ns = 0;        // of one reading; 0 if unknown
  double clock_resolution_ns = 0;  // 0 if unknown
  /// The file that this was read from ended early, or was damaged.
  bool truncated = false;
  /// The rest of JSON's "otherData": program, host, pid, version, clock, metadata and sites.
  std::span<field const> details = {};
};

}  // namespace TRACELET_READING_ABI

inline namespace TRACELET_ABI {
namespace detail {

/// The last argument of a span that was still open when the trace was written.
inline constexpr field unfinished_arg{field_kind::boolean, "tracelet.unfinished", 1};

/// The last argument of a span on a track whose times were impossible, and were corrected.
inline constexpr field clamped_arg{field_kind::boolean, "tracelet.clamped", 1};

/// What `event::site` is called in the list of sites and in JSON, and as Perfetto's argument.
inline constexpr std::string_view site_key = "site", site_arg_key = "tracelet.site";

/// An argument of a span that was given a `flow_in` after its start: how long after.
inline constexpr std::string_view flow_delay_key = "tracelet.flow_delay_ns";

/// A detail of a trace that lacks earlier events: from this time on it has those of all threads.
inline constexpr std::string_view complete_from_key = "complete_from_ns";

/// A detail of a trace whose run had cleared its earlier events, or written them to other files:
/// when it last did. Two traces of a process with the same are snapshots of one stretch.
inline constexpr std::string_view since_key = "since_ns";

/// A detail of a snapshot, after which its run went on.
inline constexpr field dump_detail{field_kind::boolean, "dump", 1};

/// A detail of a file that has only the newest of its journal's events.
inline constexpr field partial_detail{field_kind::boolean, "partial", 1};

/// A detail of a run with a journal: the name, without its folder, of the output it is kept for.
inline constexpr std::string_view output_key = "output";

/// A detail of a process that is part of another's run, though it may have a start of its own.
inline constexpr field worker_detail{field_kind::boolean, "worker", 1};
inline constexpr std::string_view parent_key = "parent_pid";

/// Details of the files of a rotation: which of them this is, from 1, and that the next one has the
/// spans that are still open.
inline constexpr std::string_view part_key = "part";
inline constexpr field continued_detail{field_kind::boolean, "continued", 1};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
