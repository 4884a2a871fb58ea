#pragma once

#include <span>
#include <string_view>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/output/byte_sink.hpp>
#include <tracelet/record/trace_state.hpp>
#include <tracelet/runtime/steering/patterns.hpp>
#include <tracelet/store/chunk_store.hpp>
#include <tracelet/store/timing.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// One destination of a trace.
struct output_spec {
  std::string_view suffix;  // empty if it writes no file
  std::string_view pattern;
  bool on_demand;
  /// Makes the writer in `memory`. Null if there is no room.
  event_sink* (*make)(byte_sink* out, scratch& memory);
};

/// A tracer's policies as plain data, so that one compiled engine serves all tracers.
struct setup {
  chunk_supply* supply;
  storage_plan plan;
  std::span<std::byte> catalog_area, scratch_area;  // empty where the tracer may allocate
  clock_spec clock;
  /// False if the policy's clock is unfit, so that inline code must not read it.
  bool clock_is_inline;
  std::span<output_spec const> outputs;
  bool is_switched, starts_on;
  regex_maker make_regex;
  /// For the trace that `measure` makes, which no setting may change.
  bool ignores_environment;
  std::uint32_t* gate;
  thread_locals& (*locals)() noexcept;
  /// Asks for `end_thread` when this thread ends.
  void (*watch_thread)() noexcept;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
