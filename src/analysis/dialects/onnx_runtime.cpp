// ONNX Runtime's profiler. Any other runtime may give its spans an "op_name" in the same way.

#include "analysis/dialects/dialect.hpp"

namespace tracelet::analysis {
namespace onnx_runtime {

constexpr known_argument arguments[] = {{"op_name", argument_use::presence},
                                        {"op_name", argument_use::text},
                                        {"provider", argument_use::text},
                                        {"input_type_shape", argument_use::shape}};

void describe(span_facts const& facts, span_meaning& meaning) {
  std::string_view const name = facts.span.name;
  if (!facts.has("op_name")) {
    if (name == "model_run") meaning.role = span_role::run;
    if (name == "session_initialization") meaning.role = span_role::setup;
    return;
  }
  meaning.operation = facts.text("op_name");
  if (facts.span.category == "Kernel") return void(meaning.place = span_place::device);
  // The nodes in their bodies count.
  if (meaning.operation == "Scan" || meaning.operation == "Loop" || meaning.operation == "If")
    return;

  meaning.node = without_suffix(without_suffix(name, "_fence_before"), "_fence_after");
  if (meaning.role == span_role::work)
    meaning.role = meaning.node != name ? span_role::fence : span_role::operation;
  meaning.node = without_suffix(meaning.node, "_kernel_time");
  meaning.is_profiled_node = facts.span.category == "Node";
  if (facts.has("provider"))
    meaning.provider = without_suffix(facts.text("provider"), "ExecutionProvider");
}

std::optional<step_start> step_of(event const& e) {
  if (e.kind != event_kind::span || e.name != "model_run") return std::nullopt;
  return step_start{step_start::kind::unnumbered};
}

}  // namespace onnx_runtime

extern dialect const onnx_runtime_dialect{.arguments = onnx_runtime::arguments,
                                          .describe = onnx_runtime::describe,
                                          .step_of = onnx_runtime::step_of};

}  // namespace tracelet::analysis
