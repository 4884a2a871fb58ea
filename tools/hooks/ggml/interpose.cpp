// What LD_PRELOAD puts in front of ggml. It loads the recorder at the first graph, by when the
// program has chosen its C++ library.

#include <climits>
#include <cstdio>
#include <cstring>

#include "ggml/handlers.hpp"
#include "ggml/original.hpp"

namespace tracelet::hooks::ggml {
namespace {

constinit thread_local node_observer* observer = nullptr;

[[gnu::noinline]] handlers const* load_handlers() noexcept {
  Dl_info own{};
  ::dladdr(reinterpret_cast<void*>(&load_handlers), &own);
  char path[PATH_MAX];
  std::snprintf(path, sizeof path, "%.*s/libtracelet-operators.so",
                static_cast<int>(std::strrchr(own.dli_fname, '/') - own.dli_fname), own.dli_fname);
  void* const library = ::dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  if (library != nullptr)
    return static_cast<handlers const*>(::dlsym(library, "tracelet_ggml_handlers"));
  // NOLINTNEXTLINE(concurrency-mt-unsafe): each thread has its own
  std::fprintf(stderr, "tracelet: ggml's nodes are not recorded: %s\n", ::dlerror());
  static constexpr handlers passing{
      [](compute_function* real, void* a, void* b) { return real(a, b); },
      [](compute_function* real, void* a, void* b) { return real(a, b); },
      [](compute_function* real, void* a, void* b, node_observer*&) { return real(a, b); }};
  return &passing;
}

handlers const& handle() noexcept {
  static constinit std::atomic<handlers const*> loaded = nullptr;
  if (loaded.load(std::memory_order_acquire) == nullptr) loaded = load_handlers();
  return *loaded;
}

template <char const* Name, class Function = compute_function>
Function* real(void const* caller) noexcept {
  return reinterpret_cast<Function*>(original<Name>::for_caller(caller));
}

}  // namespace

extern "C" {

[[gnu::visibility("default")]] int ggml_backend_sched_graph_compute_async(void* scheduler,
                                                                          void* graph) {
  static constexpr char name[] = "ggml_backend_sched_graph_compute_async";
  return handle().schedule(real<name>(__builtin_return_address(0)), scheduler, graph);
}

[[gnu::visibility("default")]] int ggml_backend_graph_compute_async(void* backend, void* graph) {
  static constexpr char name[] = "ggml_backend_graph_compute_async";
  return handle().compute(real<name>(__builtin_return_address(0)), backend, graph);
}

[[gnu::visibility("default")]] int ggml_graph_compute(void* graph, void* plan) {
  static constexpr char name[] = "ggml_graph_compute";
  return handle().compute_on_cpu(real<name>(__builtin_return_address(0)), graph, plan, observer);
}

[[gnu::visibility("default")]] bool ggml_cpu_extra_compute_forward(void* parameters, void* tensor) {
  static constexpr char name[] = "ggml_cpu_extra_compute_forward";
  if (observer != nullptr) observer->before_node(tensor);
  return real<name, bool(void*, void*)>(__builtin_return_address(0))(parameters, tensor);
}

[[gnu::visibility("default")]] void ggml_barrier(void* threads) {
  static constexpr char name[] = "ggml_barrier";
  real<name, void(void*)>(__builtin_return_address(0))(threads);
  if (observer != nullptr) observer->after_barrier();
}

}  // extern "C"
}  // namespace tracelet::hooks::ggml
