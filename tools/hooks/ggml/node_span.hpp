#pragma once

#include <algorithm>

#include "ggml/library.hpp"
#include "operator_sites.hpp"

namespace tracelet::hooks::ggml {

inline constexpr std::string_view category_name = "ggml";

/// The span of one node after another. It is named after the operator.
class node_span {
 public:
  node_span(library const& calls, std::string_view backend) noexcept
      : calls_(&calls), backend_(backend) {}
  node_span(node_span const&) = delete;
  node_span& operator=(node_span const&) = delete;
  ~node_span() { end(); }

  /// Ends the last one.
  void begin(tensor const& node) noexcept {
    begin(calls_->op_desc(&node), node.name, has_shapes() ? &node : nullptr);
  }

  void begin(std::string_view operation, std::string_view name,
             tensor const* with_inputs) noexcept {
    // All is made ready first, so that little time lies between two spans.
    input_shapes inputs;
    for (tensor const* source : with_inputs != nullptr ? std::span(with_inputs->sources)
                                                       : std::span<tensor const* const>()) {
      if (source != nullptr)
        inputs.add({source->sizes, static_cast<std::size_t>(calls_->n_dims(source))},
                   calls_->type_name(source->type));
    }
    end();
    span_ = nodes.begin(operation, arg<"node">(name), arg<"backend">(backend_), inputs);
  }

  /// The backend has computed both at once.
  void note_fusion(tensor const& first, tensor const& second) const noexcept {
    if (span_.block == nullptr) return;
    char both[128];
    std::size_t const size =
        detail::copy_parts(both, {std::string_view(calls_->op_desc(&first)).substr(0, 60), "+",
                                  std::string_view(calls_->op_desc(&second)).substr(0, 60)});
    sites::annotate(span_, "fused", detail::text_value({both, size}));
  }

  void end() noexcept { end_span(std::exchange(span_, {})); }

 private:
  static bool has_shapes() noexcept {
    static bool const is_set = !detail::platform::setting(shapes_setting).empty();
    return is_set;
  }

  static inline constinit operator_sites<decltype(arg<"node">(std::string_view())),
                                         decltype(arg<"backend">(std::string_view()))>
      nodes{category_name};

  library const* calls_;
  std::string_view backend_;
  detail::claimed span_{};
};

/// The nodes of a graph that take time, in turn.
class working_nodes {
 public:
  working_nodes(library const& calls, void* graph) noexcept
      : calls_(&calls),
        all_(calls.nodes(graph)),
        // Older versions have no such flag, and compute all.
        has_flags_(std::any_of(all_.rbegin(), all_.rend(), is_flagged)) {}

  /// The first from `at` on, or else `size()`.
  std::size_t next(std::size_t at) const noexcept {
    while (at < size() && (calls_->is_view(*all_[at]) || (has_flags_ && !is_flagged(all_[at]))))
      ++at;
    return std::min(at, size());
  }

  std::size_t size() const noexcept { return all_.size(); }
  tensor const& operator[](std::size_t at) const noexcept { return *all_[at]; }

 private:
  static bool is_flagged(tensor const* node) noexcept {
    return (node->flags & tensor::to_compute) != 0;
  }

  library const* calls_;
  std::span<tensor* const> all_;
  bool has_flags_;
};

}  // namespace tracelet::hooks::ggml
