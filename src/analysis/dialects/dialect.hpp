#pragma once

#include <tracelet/stats/span_totals.hpp>

#include "analysis/base/library.hpp"

// What producers mean by their spans. Queries ask this, and never look at a producer's own words.
//
// To add a producer, add a file NAME.cpp here that defines `dialect const NAME_dialect`.
namespace tracelet::analysis {

enum class span_role : std::uint8_t {
  work,
  operation,  // a runtime's operator
  fence,      // its wait before or after one
  run,        // one run of a model
  setup,      // of a session, before its runs
  annotation,
  frame,  // a function of an interpreter
  // Calls into a device's runtime.
  launch,
  sync,
  // What a device does.
  kernel,
  copy,
  communication,
  // Waits.
  lock,
  tracer,
  collection,  // of garbage. It stops its process's other threads and tasks too.
  blocked,
  preempted,
  // No work.
  overlay,  // drawn over a device's work, so it has no self time
  repeat,   // of other spans, so it is left out
};

constexpr bool is_device_call(span_role role) noexcept {
  return role == span_role::launch || role == span_role::sync;
}

/// By the name of a call into CUDA, HIP, Level Zero, SYCL or MTIA.
inline span_role device_call_role(std::string_view name) noexcept {
  bool const waits = contains(name, "Synchronize") || name.starts_with("synchronize") ||
                     name.ends_with("QueueFinish") || name == "urEventWait" ||
                     name == "piEventsWait";
  return waits ? span_role::sync : span_role::launch;
}

constexpr bool is_device_work(span_role role) noexcept {
  return role >= span_role::kernel && role <= span_role::communication;
}

constexpr bool is_off_cpu(span_role role) noexcept {
  return role == span_role::blocked || role == span_role::preempted;
}

/// What a dialect judges by. Of its arguments, a span is sure to have only those that one lists.
struct span_facts {
  bool has(std::string_view key) const noexcept { return span.find(key) != nullptr; }

  std::string_view text(std::string_view key) const noexcept {
    return has(key) ? span.find(key)->text : "";
  }

  event span;
  std::string_view process = {}, thread = {};  // their names
};

struct span_meaning {
  span_role role = span_role::work;
  span_place place = span_place::thread;
  bool is_unfinished = false, is_clamped = false;
  /// It comes from a runtime's own profiler, so other spans would tell of its work again.
  bool is_profiled_node = false;
  /// Its producer has annotations. Elsewhere a thread's outermost span serves as one.
  bool has_annotations = false;
  std::string_view node = {}, operation = {};
  std::optional<std::string_view> provider = {};
  /// For an operator: its kernels are communication. For a kernel: it is not, whoever launched it.
  bool communicates = false, is_local = false;
  /// Otherwise each process has its own devices.
  bool device_spans_processes = false;
  std::string device = {};
  std::string_view stream = {};
};

enum class argument_use : std::uint8_t {
  presence,  // it only matters whether a span has it
  text,   // it names an operator or a device. Not all queries keep it, so no role may depend on it.
  shape,  // of an operator's inputs
  step,
  launch_id,  // a launch and its work have the same
  // What a span used of its thread.
  cpu_ns,
  cpu_us,
  faults,
  waits,
  preemptions,
  runqueue_ns,
  // Of the lock that it waited for: when the wait began, and when it ended.
  holder,
  last_holder,
};

struct known_argument {
  std::string_view key;
  argument_use use;
};

/// The start of one turn of a program's main loop.
struct step_start {
  /// Of a process that has several kinds, the first holds.
  enum class kind : std::uint8_t { boundary, numbered, unnumbered };

  kind from;
  std::int64_t number = 0;
};

/// What recorded a span, which decides what more it could record. In a merged trace several
/// dialects may claim a span, and the first of these holds.
enum class span_origin : std::uint8_t {
  cpp,
  c,
  python,
  tracelet,  // in a way that the trace does not tell, as through NVTX or a hook
  pytorch_profiler,
  other,
};

struct dialect {
  std::span<known_argument const> arguments = {};
  /// Changes only what it recognizes.
  void (*describe)(span_facts const&, span_meaning&) = nullptr;
  /// The same once all have described the span: for what its name says, whoever recorded it.
  void (*refine)(span_facts const&, span_meaning&) = nullptr;
  std::optional<step_start> (*step_of)(event const&) = nullptr;
  /// Nothing unless it is this producer's. The fields are the trace's details.
  std::optional<span_origin> (*origin_of)(span_facts const&, field_list) = nullptr;
};

// These ask all dialects.

std::span<known_argument const> known_arguments();
/// Its views are those of `facts`.
span_meaning meaning_of(span_facts const& facts);
std::optional<step_start> step_of(event const& e);
span_origin origin_of(span_facts const& facts, trace_info const& info);

}  // namespace tracelet::analysis
