#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <tracelet/record/backend.hpp>
#include <tracelet/record/storage_plan.hpp>
#include <tracelet/record/thread_locals.hpp>

namespace tracelet {
inline namespace TRACELET_READING_ABI {
class event_sink;
}  // namespace TRACELET_READING_ABI

inline namespace TRACELET_ABI {

class byte_sink;

namespace detail {

class exporter;
class pool_rules;
class scratch;
struct engine_parts;

/// The memory of a storage that allows no heap. Both are empty for any other.
struct static_areas {
  std::span<std::byte> catalog, scratch;
};

/// A storage. The functions behind `prefault` are null where its keep has no such member.
struct storage_spec {
  storage_plan plan;
  /// Makes the policy's objects, before any other function is called.
  static_areas (*make)() noexcept;
  std::span<std::byte> (*acquire)(std::size_t size) noexcept;
  void (*release)(std::span<std::byte> chunk) noexcept;
  bool (*prefault)(std::size_t size) noexcept;
  pool_rules const& (*open_pool)() noexcept;  // null unless the plan is a pool's
  /// The thread whose first chunk is to be overwritten, or null.
  thread_block* (*choose_victim)(thread_block* threads, pool_state pool) noexcept;
  bool (*should_drain)(pool_state pool) noexcept;
  void (*on_fork)() noexcept;
  void (*on_close)() noexcept;
  exporter* (*make_exporter)(void* memory, engine_parts const& parts) noexcept;
};

struct clock_spec {
  std::uint64_t (*now)() noexcept;
  char const* name;
  double ticks_per_second;  // 0 if it must be measured
  bool is_counter;          // the CPU's, which may prove unreliable
  /// False if `now` stands in for the policy's clock, which inline code must then not read.
  bool is_inline = true;
};

/// One destination of a trace.
struct output_spec {
  std::string_view suffix;  // empty if it writes no file
  std::string_view pattern;
  bool on_demand;
  /// Makes the writer in `memory`. Null if there is no room.
  event_sink* (*make)(byte_sink* out, scratch& memory);
  bool is_binary = false, is_json = false;  // `make` gives that writer itself
};

/// An expression, compiled by the user's regular expression engine.
class regex_matcher {
 public:
  virtual ~regex_matcher() = default;
  virtual bool matches(std::string_view name) const noexcept = 0;
};

/// Throws if the engine rejects the expression.
using regex_maker = regex_matcher* (*)(std::string_view expression);

struct filter_spec {
  bool is_switched = false;  // it has a `filter::runtime`
  bool starts_on = true;
  regex_maker make_regex = nullptr;
};

/// Static memory for an engine. It is never destroyed, since threads may record during exit.
struct engine_home {
  alignas(64) std::byte memory[24 * kibibyte];
  backend* running;
  std::uint32_t maker;  // the id of the process that is making the engine
  bool is_ready;
};

/// What the module that owns a trace provides: all that must go when that module is unloaded.
struct owner_spec {
  engine_home* home;
  std::uint32_t* gate;
  block_cache* cache;
  thread_locals& (*locals)() noexcept;
  /// Has the engine told of exit and of forks.
  void (*add_hooks)() noexcept;
  /// Calls the engine's function of this name. Null if threads are not watched.
  void (*end_thread)(void* value);
};

/// A tracer's policies as plain data, so that one compiled engine serves all tracers.
struct blueprint {
  storage_spec storage;
  clock_spec clock;
  std::span<output_spec const> outputs;
  /// Those that a path's suffix may choose in place of the one output's own.
  std::span<output_spec const> formats;
  filter_spec filter;
  /// For the trace that `measure` makes, which no setting may change.
  bool ignores_environment;
  owner_spec owner;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
