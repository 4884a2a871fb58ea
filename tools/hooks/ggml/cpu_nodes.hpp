#pragma once

#include "ggml/node_span.hpp"

namespace tracelet::hooks::ggml {

/// Follows the CPU backend through one graph, which it computes as it would have. For each node,
/// its leading thread does three things that we can see:
///
/// 1. It says which node comes, unless it fuses that with the next.
/// 2. When its own part is done, it asks the plan whether to abort.
/// 3. It waits for the other threads, which is still the node's time.
class cpu_nodes final : public node_observer {
 public:
  cpu_nodes(library const& calls, void* graph, cpu_plan& plan, node_observer*& observer) noexcept
      : calls_(&calls),
        nodes_(calls, graph),
        span_(calls, "CPU"),
        plan_(&plan),
        programs_(plan),
        observer_(&observer) {
    plan.abort_callback = [](void* self) {
      return static_cast<cpu_nodes*>(self)->after_own_part();
    };
    plan.abort_data = this;
    observer = this;
    go_to(nodes_.next(0));
  }

  cpu_nodes(cpu_nodes const&) = delete;
  cpu_nodes& operator=(cpu_nodes const&) = delete;

  ~cpu_nodes() {
    plan_->abort_callback = programs_.abort_callback;
    plan_->abort_data = programs_.abort_data;
    *observer_ = nullptr;
  }

  void before_node(void const* given) noexcept override {
    auto const& node = *static_cast<tensor const*>(given);
    is_view_ = calls_->is_view(node);  // older versions go through those too
    if (is_view_) return;
    is_announced_ = true;
    std::size_t at = std::exchange(is_done_, false) ? next_ : at_;
    // More than two may have been fused.
    while (at < nodes_.size() && &nodes_[at] != &node) ++at;
    if (at != at_) go_to(at);
  }

  void after_barrier() noexcept override {
    if (std::exchange(is_done_, false)) go_to(next_);
  }

 private:
  bool after_own_part() {
    after_barrier();  // if that was inlined, and no node was announced since
    bool const aborts =
        programs_.abort_callback != nullptr && programs_.abort_callback(programs_.abort_data);
    if (std::exchange(is_view_, false) || at_ == nodes_.size()) return aborts;
    next_ = nodes_.next(at_ + 1);
    if (!std::exchange(is_announced_, false) && next_ != nodes_.size() &&
        !calls_->is_empty(&nodes_[at_])) {
      span_.note_fusion(nodes_[at_], nodes_[next_]);
      next_ = nodes_.next(next_ + 1);
    }
    is_done_ = !aborts && next_ != nodes_.size();
    return aborts;
  }

  void go_to(std::size_t at) noexcept {
    at_ = at;
    at < nodes_.size() ? span_.begin(nodes_[at]) : span_.end();
  }

  library const* calls_;
  working_nodes nodes_;
  node_span span_;
  cpu_plan* plan_;
  cpu_plan programs_;
  node_observer** observer_;
  std::size_t at_ = 0, next_ = 0;
  bool is_announced_ = false, is_view_ = false, is_done_ = false;
};

}  // namespace tracelet::hooks::ggml
