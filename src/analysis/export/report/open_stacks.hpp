#pragma once

#include "analysis/model/selection.hpp"

namespace tracelet::analysis {

/// The spans that some threads were in at the trace's end.
struct open_stack {
  struct frame {
    std::string name;
    std::int64_t least_ns, most_ns;  // how long it had been open
  };

  bool async = false;
  std::vector<frame> frames = {};  // outermost first
  std::vector<std::string> threads = {};
};

/// Threads with the same names open share a stack. The rare ones come first: one of them is likely
/// the cause.
inline std::vector<open_stack> open_stacks(selection const& spans) {
  trace_model const& model = spans.model();
  keyed_list<open_stack> stacks;
  std::vector<model_span> const open = spans.unfinished();
  for (auto first = open.begin(), last = first; first != open.end(); first = last) {
    last = std::find_if(first, open.end(),
                        [&](model_span const& span) { return span.lane != first->lane; });
    span_labels::entry const& label = model.labels()[first->label];
    open_stack own{label.place == span_place::async};
    std::string key;
    for (auto span = first; span != last; ++span) {
      own.frames.push_back({spans.name(span->label), span->duration_ns(), span->duration_ns()});
      key += json_string(own.frames.back().name);
    }
    open_stack& stack = stacks[stacks.number([&] { return own; }, key, own.async)];
    for (std::size_t depth = 0; depth < std::min(own.frames.size(), stack.frames.size()); ++depth) {
      stack.frames[depth].least_ns =
          std::min(stack.frames[depth].least_ns, own.frames[depth].least_ns);
      stack.frames[depth].most_ns =
          std::max(stack.frames[depth].most_ns, own.frames[depth].most_ns);
    }
    stack.threads.push_back(model.threads().thread(label.thread));
  }
  std::vector<open_stack> all(stacks.begin(), stacks.end());
  std::stable_sort(all.begin(), all.end(), [](open_stack const& a, open_stack const& b) {
    return std::pair(a.async, a.threads.size()) < std::pair(b.async, b.threads.size());
  });
  return all;
}

}  // namespace tracelet::analysis
