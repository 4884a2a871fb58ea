// ggml's graphs as spans, with their nodes inside and a step after each.

#include "ggml/cpu_nodes.hpp"

namespace tracelet::hooks::ggml {
namespace {

/// A program may call any of the three levels, each of which calls the next. The outermost counts.
class graph_span {
 public:
  graph_span() noexcept {
    if (depth++ == 0) span_ = graphs.begin("graph");
  }
  graph_span(graph_span const&) = delete;
  graph_span& operator=(graph_span const&) = delete;
  ~graph_span() {
    end_span(span_);
    if (--depth == 0) mark_step();
  }

 private:
  static inline constinit operator_sites<> graphs{category_name};
  static inline constinit thread_local int depth = 0;
  detail::claimed span_{};
};

int schedule(compute_function* real, void* scheduler, void* graph) {
  if (library::of(real, graph) == nullptr) return real(scheduler, graph);
  graph_span const whole;
  return real(scheduler, graph);
}

/// BLAS fuses nothing and returns when it is done, so its nodes can be given one by one.
int compute_apart(library const& calls, compute_function* real, void* backend, void* graph) {
  working_nodes const nodes(calls, graph);
  node_span span(calls, calls.backend_name(backend));
  int status = 0;
  for (std::size_t at = nodes.next(0); at != nodes.size() && status == 0; at = nodes.next(at + 1)) {
    graph_room one = calls.graph_view(graph, static_cast<int>(at), static_cast<int>(at + 1));
    span.begin(nodes[at]);
    status = real(backend, &one);
  }
  return status;
}

/// A device fuses nodes as it likes, and given one by one they would have other results.
int compute_together(library const& calls, compute_function* real, void* backend, void* graph) {
  working_nodes const nodes(calls, graph);
  node_span span(calls, calls.backend_name(backend));
  if (std::size_t const first = nodes.next(0); first != nodes.size()) {
    nodes.next(first + 1) == nodes.size() ? span.begin(nodes[first])
                                          : span.begin("(several)", nodes[first].name, nullptr);
  }
  int const status = real(backend, graph);
  calls.backend_synchronize(backend);
  return status;
}

int compute(compute_function* real, void* backend, void* graph) {
  library const* const calls = library::of(real, graph);
  if (calls == nullptr) return real(backend, graph);
  graph_span const whole;
  std::string_view const name = calls->backend_name(backend);
  if (name == "CPU" || !sites::may_pass()) return real(backend, graph);
  return (name == "BLAS" && calls->graph_view != nullptr ? compute_apart : compute_together)(
      *calls, real, backend, graph);
}

int compute_on_cpu(compute_function* real, void* graph, void* plan, node_observer*& observer) {
  library const* const calls = library::of(real, graph);
  if (calls == nullptr) return real(graph, plan);
  graph_span const whole;
  if (!sites::may_pass() || observer != nullptr) return real(graph, plan);
  cpu_nodes nodes(*calls, graph, *static_cast<cpu_plan*>(plan), observer);
  return real(graph, plan);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] handlers const tracelet_ggml_handlers{schedule, compute,
                                                                                compute_on_cpu};

}  // namespace tracelet::hooks::ggml
