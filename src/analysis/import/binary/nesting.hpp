#pragma once

#include <map>
#include <memory>
#include <tracelet/event/stored_event.hpp>
#include "analysis/base/fields.hpp"
#include "analysis/import/binary/fields.hpp"

namespace tracelet::analysis {

struct binary_name {
  std::string name, category;
  std::uint32_t site = 0;
};

/// Keeps each thread's open spans, to make whole spans of a binary trace's begins and ends.
class binary_nesting {
 public:
  binary_nesting(binary_input& in, event_sink& sink) noexcept : in_(&in), sink_(&sink) {}

  void select(std::uint32_t pid, std::uint32_t tid) {
    if (thread_ != nullptr && thread_->open.empty()) thread_->open.shrink_to_fit();
    id_ = {pid, tid};
    thread_ = nullptr;
  }

  std::size_t open_count() { return thread().open.size(); }

  /// `name` owns the name and category of `e`, so that they outlast the file's table.
  void begin(event& e, std::shared_ptr<binary_name const> const& name) {
    thread_state& state = thread();
    e.depth = static_cast<std::uint32_t>(state.open.size());
    state.time = std::max(e.time_ns, state.time);
    e.time_ns = state.time;
    e.duration_ns = 0;
    std::size_t const weight = sizeof(open_span) + name->name.size() + name->category.size() +
                               binary_fields::weight(e.args);
    in_->charge(weight);
    open_span& span = state.open.emplace_back();
    span.name = name;
    span.time = e.time_ns;
    span.id = e.id;
    span.weight = weight;
    span.name_id = e.name_id;
    span.scope = e.scope;
    if (!e.args.empty()) span.args = std::make_unique<stored_event>(e.args);
    sink_->write(e);
  }

  /// A `begin` and its `end` at once.
  void leaf(event& e, std::int64_t end_ns) {
    thread_state& state = thread();
    e.kind = event_kind::span;
    e.announced = true;
    e.depth = static_cast<std::uint32_t>(state.open.size());
    e.time_ns = std::max(e.time_ns, state.time);
    state.time = std::max(end_ns, e.time_ns);
    e.duration_ns = state.time - e.time_ns;
    sink_->write_leaves({{&e, 1}});
  }

  /// `depth` is below `open_count()`.
  void end(std::size_t depth, std::int64_t time_ns, field_list more_args) {
    thread_state& state = thread();
    open_span& span = state.open[depth];
    state.time = std::max(time_ns, state.time);
    field_list const args =
        span.args != nullptr ? concatenate(span.args->args(), more_args, args_) : more_args;
    sink_->write({.kind = event_kind::span,
                  .scope = span.scope,
                  .announced = true,
                  .depth = static_cast<std::uint32_t>(depth),
                  .pid = id_.first,
                  .tid = id_.second,
                  .name_id = span.name_id,
                  .site = span.name->site,
                  .name = span.name->name,
                  .category = span.name->category,
                  .time_ns = span.time,
                  .duration_ns = state.time - span.time,
                  .id = span.id,
                  .args = args});
    in_->refund(span.weight);
    state.open.erase(state.open.begin() + static_cast<std::ptrdiff_t>(depth));
  }

  void end_all(std::int64_t time_ns) {
    for (auto& [id, state] : threads_) {
      id_ = id;
      thread_ = &state;
      while (!state.open.empty()) end(state.open.size() - 1, time_ns, {&unfinished_arg, 1});
    }
  }

 private:
  struct open_span {
    std::shared_ptr<binary_name const> name;
    std::unique_ptr<stored_event> args;
    std::int64_t time;
    std::uint64_t id;
    std::size_t weight;
    std::uint32_t name_id;
    event_scope scope;
  };

  struct thread_state {
    std::vector<open_span> open;
    std::int64_t time = INT64_MIN;  // of its last begin or end, which no later one may precede
  };

  thread_state& thread() {
    if (thread_ == nullptr) thread_ = &threads_[id_];
    return *thread_;
  }

  binary_input* in_;
  event_sink* sink_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, thread_state> threads_;
  std::pair<std::uint32_t, std::uint32_t> id_;
  thread_state* thread_ = nullptr;  // looked up when first needed
  std::vector<field> args_;
};

}  // namespace tracelet::analysis
