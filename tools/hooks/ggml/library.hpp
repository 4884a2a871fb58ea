#pragma once

#include <dlfcn.h>

#include <span>

#include "ggml/handlers.hpp"
#include "program.hpp"

// What we need of ggml. One build of ours serves many of its versions, so its headers cannot be
// used.
namespace tracelet::hooks::ggml {

/// The start of a ggml_tensor. `library::knows` checks it.
struct tensor {
  static constexpr std::int32_t to_compute = 16;  // a flag

  int type;
  void* buffer;
  std::int64_t sizes[4];
  std::size_t strides[4];
  int operation;
  std::int32_t parameters[16], flags;
  tensor const* sources[10];
  void* view_source;
  std::size_t view_offset;
  void* data;
  char name[64];
};

/// The start of a ggml_cplan, which has been so for longer than that.
struct cpu_plan {
  std::size_t work_size;
  void* work_data;
  int thread_count;
  void* threads;
  bool (*abort_callback)(void* data);
  void* abort_data;
};

/// Room for a ggml_cgraph.
struct graph_room {
  alignas(16) std::byte bytes[512];
};

/// One copy of ggml in the process.
class library {
 public:
  /// That which has this function. Null, which is said once, if it cannot be recorded.
  static library const* of(compute_function* function, void* graph) noexcept;

  std::span<tensor* const> nodes(void* graph) const noexcept {
    return {graph_nodes_(graph), static_cast<std::size_t>(graph_size_(graph))};
  }

  /// Whether it only looks at another tensor in a new way, and so takes no time.
  bool is_view(tensor const& node) const noexcept {
    return node.operation == 0 || static_cast<unsigned>(node.operation - first_view_) < 4;
  }

  // ggml's own.
  char const* (*op_desc)(tensor const*) = nullptr;
  char const* (*type_name)(int) = nullptr;
  int (*n_dims)(tensor const*) = nullptr;
  bool (*is_empty)(tensor const*) = nullptr;
  // These may be missing.
  char const* (*backend_name)(void*) = nullptr;
  void (*backend_synchronize)(void*) = nullptr;
  graph_room (*graph_view)(void*, int, int) = nullptr;

 private:
  struct entry;

  bool load(compute_function* function) noexcept {
    Dl_info place{};
    ::dladdr(reinterpret_cast<void*>(function), &place);
    void* const handle = ::dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    auto const get = [handle]<class Function>(Function*& into, char const* name) {
      into = reinterpret_cast<Function*>(::dlsym(handle, name));
      return into != nullptr;
    };
    get(version_, "ggml_version");
    get(backend_name, "ggml_backend_name");
    get(backend_synchronize, "ggml_backend_synchronize");
    get(graph_view, "ggml_graph_view");
    return get(op_desc, "ggml_op_desc") && get(op_name_, "ggml_op_name") &&
           get(type_name, "ggml_type_name") && get(n_dims, "ggml_n_dims") &&
           get(is_empty, "ggml_is_empty") && get(get_name_, "ggml_get_name") &&
           get(graph_nodes_, "ggml_graph_nodes") && get(graph_size_, "ggml_graph_n_nodes");
  }

  /// Whether its tensors are laid out as above. The views are four operators in a row.
  bool knows(tensor const& node) noexcept {
    constexpr int searched = 60;  // it has always had more operators
    if (get_name_(&node) != static_cast<char const*>(node.name)) return false;
    while (first_view_ < searched && std::string_view(op_name_(first_view_)) != "RESHAPE")
      ++first_view_;
    return first_view_ < searched && std::string_view(op_name_(first_view_ + 3)) == "TRANSPOSE";
  }

  void report(bool is_usable) const noexcept {
    char name[64];
    std::snprintf(name, sizeof name, "ggml %s", version_ != nullptr ? version_() : "");
    static constinit std::atomic<bool> has_refused = false;
    if (is_usable) {
      report_found(detail::trim(name));
    } else if (!has_refused.exchange(true)) {
      detail::say({"the nodes of ", detail::trim(name),
                   " are not recorded: this tracelet does not know its layout"});
    }
  }

  char const* (*version_)() = nullptr;
  char const* (*op_name_)(int) = nullptr;
  char const* (*get_name_)(tensor const*) = nullptr;
  tensor** (*graph_nodes_)(void*) = nullptr;
  int (*graph_size_)(void*) = nullptr;
  int first_view_ = 0;
};

struct library::entry {
  char const* text;
  compute_function* function;
  library calls;
  bool is_usable;
};

inline library const* library::of(compute_function* function, void* graph) noexcept {
  static constinit registry<entry> known;
  entry* found = known.find([=](entry const& e) { return e.function == function; });
  if (found != nullptr) return found->is_usable ? &found->calls : nullptr;
  library calls;
  bool const has_calls = calls.load(function);
  if (has_calls && calls.nodes(graph).empty())
    return nullptr;  // there is nothing to judge it by yet
  bool const is_usable = has_calls && calls.knows(*calls.nodes(graph)[0]);
  calls.report(is_usable);
  found = known.add("", function, calls, is_usable);
  return found != nullptr && is_usable ? &found->calls : nullptr;
}

}  // namespace tracelet::hooks::ggml
