#pragma once

// Between the small library that takes ggml's calls, and the one that records them.
namespace tracelet::hooks::ggml {

/// Each of ggml's calls that compute takes two pointers, and returns a status.
using compute_function = int(void* first, void* second);

/// Learns of the CPU backend's progress, on the thread that leads its others.
class node_observer {
 public:
  virtual void before_node(void const* tensor) noexcept = 0;  // but not before a fused one
  virtual void after_barrier() noexcept = 0;

 protected:
  ~node_observer() = default;
};

/// Each is given the function that the program meant to call.
struct handlers {
  int (*schedule)(compute_function* real, void* scheduler, void* graph);
  int (*compute)(compute_function* real, void* backend, void* graph);
  int (*compute_on_cpu)(compute_function* real, void* graph, void* plan, node_observer*& observer);
};

}  // namespace tracelet::hooks::ggml
