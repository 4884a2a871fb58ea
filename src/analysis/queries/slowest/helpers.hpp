#pragma once

#include <unordered_set>

#include "analysis/queries/slowest/call_context.hpp"

// The spans that work for another from outside its lane, and which of them held it up.
namespace tracelet::analysis {

inline model_span clipped(model_span span, std::int64_t from_ns, std::int64_t to_ns) noexcept {
  span.start_ns = std::clamp(span.start_ns, from_ns, to_ns);
  span.end_ns = std::clamp(span.end_ns, from_ns, to_ns);
  return span;
}

/// Behind the last span that begins within this one.
inline std::uint32_t position_behind(trace_model const& model, model_span const& span) {
  return std::max(model.lanes().position_after(span.lane, span.end_ns - 1), span.position + 1);
}

/// Adds the parts of `whole`, and those of theirs that outlast them, as a task does its starter.
inline void add_parts(trace_model const& model, model_span const& whole,
                      std::vector<model_span>& all) {
  std::size_t next = all.size();
  for (std::uint32_t const part : model.parts_of(whole)) all.push_back(model.at(part));
  std::unordered_set<std::uint32_t> added;
  for (; next < all.size(); ++next) {
    for (std::uint32_t const position : model.parts_of(all[next])) {
      model_span const part = model.at(position);
      if (part.end_ns > all[next].end_ns && part.start_ns < whole.end_ns &&
          position != whole.position && added.insert(position).second)
        all.push_back(part);
    }
  }
}

/// Adds the spans that arrows lead to during a call, from it or from its helpers. Out of a span
/// that serves several calls, only the arrows go on that this one sent there. A device's work has
/// its own queue, which a call need not wait for.
inline void add_flow_targets(trace_model const& model, model_span const& call,
                             std::vector<model_span>& all) {
  span_flows const& flows = model.flows();
  if (flows.empty()) return;
  std::unordered_set<std::uint32_t> added = {call.position};
  std::unordered_set<std::uint64_t> followed;
  auto const follow = [&](model_span const from, bool is_shared) {
    for (span_flow const& flow : flows.out_of(from.position, position_behind(model, from))) {
      model_span const to = model.at(flow.to);
      if ((is_shared && !followed.contains(flow.id)) || to.start_ns >= call.end_ns ||
          to.start_ns < call.start_ns || model.labels()[to.label].place == span_place::device)
        continue;
      followed.insert(flow.id);
      if (added.insert(to.position).second) all.push_back(to);
    }
  };
  follow(call, false);
  // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
  for (std::size_t next = 0; next < all.size(); ++next) {
    if (all[next].lane == call.lane && all[next].end_ns <= call.end_ns) continue;
    follow(all[next],
           model.wholes_of(all[next]).size() > 1 || flows.into(all[next].position).size() > 1);
  }
}

/// Some helpers of one span, which may run side by side.
class helper_list {
 public:
  /// One that mostly runs after `end_ns` was not waited for, and is left out.
  helper_list(std::vector<model_span> all, std::int64_t end_ns) : all_(std::move(all)) {
    std::erase_if(all_, [=](model_span const& span) {
      return span.duration_ns() == 0 || span.end_ns - end_ns > end_ns - span.start_ns;
    });
    // Of those that end together, the outermost is last.
    std::ranges::sort(all_, {}, [](model_span const& span) {
      return std::tuple(span.end_ns, -span.start_ns, ~span.position);
    });
    earliest_.resize(all_.size());
    for (std::size_t at = all_.size(), best = at - 1; at-- > 0;) {
      if (all_[at].start_ns < all_[best].start_ns) best = at;
      earliest_[at] = best;
    }
  }

  bool empty() const noexcept { return all_.empty(); }

  /// The last to end by then, or null.
  model_span const* last_by(std::int64_t time_ns) const {
    std::size_t const later = first_after(time_ns);
    return later != 0 ? &all_[later - 1] : nullptr;
  }

  /// Those that held up some time, cut so that they follow each other. Going back from its end,
  /// each is the last to end before the next began. One that went on beside the next fills a gap.
  std::vector<model_span> critical(std::int64_t from_ns, std::int64_t to_ns) const {
    std::vector<model_span> found;
    for (std::int64_t now_ns = to_ns; now_ns > from_ns;) {
      std::size_t const later = first_after(now_ns);
      std::int64_t const gap_ns = later != 0 ? std::max(all_[later - 1].end_ns, from_ns) : from_ns;
      if (later != all_.size() && gap_ns < now_ns && all_[earliest_[later]].start_ns < now_ns)
        found.push_back(clipped(all_[earliest_[later]], gap_ns, now_ns));
      if (gap_ns == from_ns) break;
      found.push_back(clipped(all_[later - 1], from_ns, gap_ns));
      now_ns = found.back().start_ns;
    }
    std::ranges::reverse(found);
    return found;
  }

 private:
  std::size_t first_after(std::int64_t time_ns) const {
    return static_cast<std::size_t>(
        std::ranges::upper_bound(all_, time_ns, {}, &model_span::end_ns) - all_.begin());
  }

  std::vector<model_span> all_;        // by their ends
  std::vector<std::size_t> earliest_;  // for each, the first to begin of it and the later ones
};

}  // namespace tracelet::analysis
