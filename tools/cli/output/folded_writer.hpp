#pragma once

#include <algorithm>
#include <string>
#include <tracelet/analysis/spans/span_table.hpp>
#include <vector>

#include "common/call_tree.hpp"
#include "common/plain_text.hpp"

namespace tracelet::cli {

/// Writes folded stacks for flame graphs: "outer;inner 123", with self times in nanoseconds.
class folded_writer final : public event_sink {
 public:
  folded_writer(byte_sink& out, trace_notes& notes, summary_options const& selection)
      : out_(&out), notes_(&notes), spans_(selection) {}

  void write(event const& e) override {
    if (e.kind != event_kind::async_span) return spans_.write(e);
    ++async_spans_;
    // It may be the first or the last event, which the window counts from.
    spans_.write({.time_ns = e.time_ns, .duration_ns = e.duration_ns});
  }

  void finish(trace_info const& info) override {
    spans_.finish(info);
    notes_->insert(notes_->end(), spans_.notes().begin(), spans_.notes().end());
    note_count(*notes_, "async spans, left out since they are on no thread's stack", async_spans_);
    call_tree tree;
    tree.add(spans_);
    for (std::size_t at = 0; at < tree.size(); ++at) {
      if (tree[at].depth < depth_limit) continue;
      throw trace_error(join(
          {"spans nest past the limit for folded stacks of ", decimal(depth_limit), " levels"}));
    }
    std::string stack;
    std::vector<std::size_t> sizes = {0};  // of `stack` at each depth
    for (std::size_t const number : tree.depth_first()) {
      call_node const& node = tree[number];
      sizes.resize(node.depth + 1);
      stack.resize(sizes.back());
      stack += join({node.depth == 0 ? "" : ";", frame_name(node.name)});
      sizes.push_back(stack.size());
      if (node.self_ns > 0) out_->write(join({stack, " ", std::to_string(node.self_ns), "\n"}));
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
  span_table spans_;
  std::uint64_t async_spans_ = 0;
};

}  // namespace tracelet::cli
