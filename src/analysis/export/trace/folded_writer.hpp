#pragma once

#include "analysis/base/plain_text.hpp"
#include "analysis/queries/sampled_tree.hpp"

namespace tracelet::analysis {

/// Writes folded stacks for flame graphs: "outer;inner 123", with self times in nanoseconds.
class folded_writer final : public event_sink {
 public:
  folded_writer(byte_sink& out, trace_notes& notes, summary_options const& options)
      : out_(&out),
        notes_(&notes),
        options_(options),
        model_({.options = options, .samples = true}) {}

  void write(event const& e) override {
    if (e.kind != event_kind::async_span) return model_.write(e);
    ++async_spans_;
    // It may be the first or the last event, which the window counts from.
    model_.write({.time_ns = e.time_ns, .duration_ns = e.duration_ns});
  }

  void finish(trace_info const& info) override {
    model_.finish(info);
    selection const spans(model_, options_);
    for (std::string& note : spans.notes_on_nesting()) notes_->push_back(std::move(note));
    note_count(*notes_, "async spans, left out since they are on no thread's stack", async_spans_);
    call_tree tree;
    grouping rows(spans);
    add_with_samples(tree, rows);
    for (std::size_t at = 0; at < tree.size(); ++at) {
      if (tree[at].depth < depth_limit) continue;
      throw trace_error(
          fmt::format("spans nest past the limit for folded stacks of {} levels", depth_limit));
    }
    std::string stack;
    std::vector<std::size_t> sizes = {0};  // of `stack` at each depth
    for (std::size_t const number : tree.depth_first()) {
      call_node const& node = tree[number];
      sizes.resize(node.depth + 1);
      stack.resize(sizes.back());
      stack += fmt::format("{}{}", node.depth == 0 ? "" : ";", frame_name(node.name));
      sizes.push_back(stack.size());
      if (node.self_ns > 0) out_->write(fmt::format("{} {}\n", stack, node.self_ns));
    }
  }

 private:
  /// Each frame is repeated on every line below it, so the text grows as the depth squared.
  static constexpr std::size_t depth_limit = 10'000;

  // The format has no escapes.
  static std::string frame_name(std::string_view name) {
    std::string text = name.empty() ? "(unnamed)" : printable(name);
    std::replace(text.begin(), text.end(), ';', ':');
    return text;
  }

  byte_sink* out_;
  trace_notes* notes_;
  summary_options options_;
  trace_model model_;
  std::uint64_t async_spans_ = 0;
};

}  // namespace tracelet::analysis
