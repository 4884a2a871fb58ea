#pragma once

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

// How `record --sample` puts what perf saw into a trace. docs/slowest.md says the same.

/// An instant, named after the function that was running.
inline constexpr std::string_view sample_category = "sample";
/// Its arguments: all the functions as a list, outermost first, and the CPU time that it stands
/// for.
inline constexpr std::string_view stack_key = "stack", period_key = "period_ns";

/// The outermost function of a stack that does not reach its thread's start.
inline constexpr std::string_view cut_stack_name = "(cut stack)";
/// An instant of the same category, whose argument counts the records that perf lost.
inline constexpr std::string_view lost_samples_name = "(lost samples)", lost_key = "lost";

/// In a program that has no trace of its own, a span for as long as perf saw each thread.
inline constexpr std::string_view sampled_thread_category = "sampled_thread";

/// Async spans, for the times when a thread did not run. One that blocked may have a stack.
inline constexpr std::string_view off_cpu_category = "off_cpu";

inline constexpr std::string_view blocked_name = "(blocked)", preempted_name = "(preempted)";

}  // namespace tracelet::analysis
