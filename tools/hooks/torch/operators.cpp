// PyTorch's operators and `record_function`s, as spans with the categories of its own profiler.

#include "torch/inputs.hpp"
#include "torch/open_operator.hpp"

namespace tracelet::hooks::torch {
namespace {

enum class detail_level : int { off, names, shapes };

constinit library api{};
constinit std::optional<input_layout> layout;
constinit operator_sites<> of_operators("cpu_op"), of_annotations("user_annotation");
constinit std::atomic<detail_level> wanted = detail_level::off;

template <auto& Sites, bool HasShapes>
std::unique_ptr<observer_context> start(record_function const& call) noexcept {
  detail::claimed span;
  if constexpr (HasShapes) {
    input_shapes inputs;
    layout->read(call, inputs);
    span = Sites.begin(api.name(&call), inputs);
  } else {
    span = Sites.begin(api.name(&call));
  }
  if (span.block == nullptr) return nullptr;
  std::unique_ptr<observer_context> open(new open_operator(span));
  if (!open) end_span(span);
  return open;
}

void end(record_function const& /*call*/, observer_context* open) noexcept {
  if (open != nullptr) end_span(static_cast<open_operator*>(open)->span);
}

/// While there is no callback, an operator costs what it would without us. The tracer calls this
/// after each change of its switch, and never twice at once.
void follow_switch() noexcept {
  static detail_level present = detail_level::off;
  static std::uint64_t handles[2];
  detail_level const next = sites::may_pass() ? wanted.load() : detail_level::off;
  if (next == present) return;
  bool const has_shapes = next == detail_level::shapes;
  callback operators{has_shapes ? start<of_operators, true> : start<of_operators, false>, end};
  callback annotations{start<of_annotations, false>, end, 1, {}};
  operators.needs_inputs = has_shapes;
  operators.scopes[callback::user_scope] = false;
  annotations.scopes[callback::user_scope] = true;
  try {
    for (std::uint64_t& handle : handles) {
      if (handle != 0) api.remove_callback(std::exchange(handle, 0));
    }
    present = next;
    if (next == detail_level::off) return;
    handles[0] = api.add_global_callback(operators);
    handles[1] = api.add_global_callback(annotations);
  } catch (std::exception const& error) {
    detail::say({"PyTorch's operators are not recorded: ", error.what()});
  }
}

constinit thread_local void const* known_tensor = nullptr;

std::unique_ptr<observer_context> probe(record_function const& call) noexcept {
  if (known_tensor != nullptr && !layout) layout = input_layout::find(call, known_tensor);
  return nullptr;
}

}  // namespace

// For python/tracelet/_hooks/pytorch.py.
extern "C" {

[[gnu::visibility("default")]] void tracelet_torch_connect(library const* functions) noexcept {
  api = *functions;
}

/// `run` calls an operator with `tensor` twice. Returns whether shapes can be recorded.
[[gnu::visibility("default")]] bool tracelet_torch_learn_shapes(void const* tensor, void (*run)()) {
  callback looking{probe, nullptr};
  looking.needs_inputs = true;
  std::uint64_t const handle = api.add_global_callback(looking);
  known_tensor = tensor;
  run();
  known_tensor = nullptr;
  api.remove_callback(handle);
  return layout.has_value();
}

[[gnu::visibility("default")]] void tracelet_torch_record(detail_level level) noexcept {
  wanted = layout ? level : std::min(level, detail_level::names);
  trace_access::request<&detail::services::watch_switch>(follow_switch);
}

}  // extern "C"
}  // namespace tracelet::hooks::torch
