#pragma once

#include <unordered_map>

#include "analysis/model/trace_model.hpp"

namespace tracelet::analysis {

/// Finds the parent and the self time of each span that `spans.for_each` gives, in nesting order.
/// `enter` gets a span, and the token that it returned for the innermost span that holds this one
/// whole, or null. `leave` gets each token back, with the span's self time.
///
/// Each moment of a lane is given to the open span that began last. So self times are never
/// negative and add up to the time covered, even where spans overlap.
template <std::semiregular Token>
[[gnu::flatten]] void nest(auto const& spans, auto enter,
                           std::invocable<Token const&, std::int64_t> auto leave) {
  struct frame {
    std::int64_t end_ns, self_ns;
    std::uint32_t depth_of_parent;  // from 1, or 0
    Token token;
  };
  std::vector<frame> open;
  std::int64_t now_ns = 0;
  std::uint32_t lane = 0;
  auto const advance = [&](std::int64_t to_ns) {
    for (; !open.empty(); open.pop_back()) {
      frame& inner = open.back();
      std::int64_t const until_ns = std::max(now_ns, std::min(inner.end_ns, to_ns));
      inner.self_ns += until_ns - now_ns;
      now_ns = until_ns;
      if (inner.end_ns > to_ns) break;
      leave(inner.token, inner.self_ns);
    }
    now_ns = to_ns;
  };
  spans.for_each([&](auto const& span) {
    if (span.lane != lane) advance(INT64_MAX);
    lane = span.lane;
    advance(span.start_ns);
    auto depth = static_cast<std::uint32_t>(open.size());
    while (depth != 0 && open[depth - 1].end_ns < span.end_ns)
      depth = open[depth - 1].depth_of_parent;
    Token const token = enter(span, depth != 0 ? &std::as_const(open[depth - 1].token) : nullptr);
    // In place: copying a frame that was just put together stalls the CPU.
    frame& added = open.emplace_back();
    added.end_ns = span.end_ns;
    added.depth_of_parent = depth;
    added.token = token;
  });
  advance(INT64_MAX);
}

/// Those of `all` that are wanted, for `nest`.
template <class Spans, class Wanted>
struct some_spans {
  void for_each(auto visit) const {
    all->for_each([&](auto const& span) {
      if (is_wanted(span)) visit(span);
    });
  }

  Spans const* all;
  Wanted is_wanted;
};

template <class Spans, class Wanted>
some_spans<Spans, Wanted> only(Spans const& all, Wanted is_wanted) {
  return {&all, is_wanted};
}

/// The time that some spans cover, where those on one lane may overlap.
class covered_time {
 public:
  /// Spans must come in nesting order.
  void add(lane_span const& span) noexcept {
    std::int64_t const from_ns =
        span.lane == lane_ ? std::max(until_ns_, span.start_ns) : span.start_ns;
    lane_ = span.lane;
    until_ns_ = std::max(from_ns, span.end_ns);
    add_time(total_ns, until_ns_ - from_ns);
  }

  /// Before the spans of another trace.
  void next_trace() noexcept { lane_ = UINT32_MAX; }

  std::int64_t total_ns = 0;

 private:
  std::int64_t until_ns_ = 0;
  std::uint32_t lane_ = UINT32_MAX;
};

inline constexpr std::uint32_t no_parent = UINT32_MAX;

/// The parent of each span, in 4 bytes, for the questions that start from a span or from a moment.
class span_tree {
 public:
  /// Spans of the roles that are not wanted are neither found nor anyone's parents.
  explicit span_tree(trace_model const& model, bool (*is_wanted)(span_role))
      : model_(&model), is_wanted_(is_wanted) {
    above_.reserve(model.lanes().size());
    std::uint32_t last = no_parent;
    auto const is_nested = [&](model_span const& span) {
      if (span.position == model.lanes().positions(span.lane).first) last = no_parent;
      above_.push_back(last);
      return has(span);
    };
    auto const enter = [&](model_span const& span, std::uint32_t const* parent) {
      above_.back() = parent != nullptr ? *parent : no_parent;
      return last = span.position;
    };
    nest<std::uint32_t>(only(model, is_nested), enter, [](std::uint32_t, std::int64_t) {});
  }

  bool has(model_span const& span) const { return is_wanted_(model_->labels()[span.label].role); }

  std::uint32_t parent_position(model_span const& span) const { return above_[span.position]; }

  std::optional<model_span> parent(model_span const& span) const {
    return at(span.lane, above_[span.position]);
  }

  /// The last span of the lane to begin by then, which may have ended.
  std::optional<model_span> latest(std::uint32_t lane, std::int64_t time_ns) const {
    std::uint32_t const later = model_->lanes().position_after(lane, time_ns);
    if (later == model_->lanes().positions(lane).first) return std::nullopt;
    model_span const span = model_->at(lane, later - 1);
    return has(span) ? span : parent(span);
  }

  /// The innermost of `span` and those around it that is wanted.
  std::optional<model_span> outward(std::optional<model_span> span,
                                    std::predicate<model_span const&> auto is_wanted) const {
    while (span && !is_wanted(*span)) span = parent(*span);
    return span;
  }

  /// The same for a question that is put often. With `answers`, no span is passed twice.
  using known_answers = std::unordered_map<std::uint32_t, std::uint32_t>;  // by position
  std::optional<model_span> outward(std::optional<model_span> const& span,
                                    std::predicate<model_span const&> auto is_wanted,
                                    known_answers& answers) const {
    std::vector<std::uint32_t> passed;
    std::optional<model_span> found = outward(span, [&](model_span const& s) {
      if (is_wanted(s) || answers.contains(s.position)) return true;
      passed.push_back(s.position);
      return false;
    });
    if (found && !is_wanted(*found)) found = at(found->lane, answers[found->position]);
    if (passed.size() < 8) passed.clear();  // a short way is not worth the memory
    for (std::uint32_t const position : passed)
      answers[position] = found ? found->position : no_parent;
    return found;
  }

  /// The innermost span of the lane that is open then.
  std::optional<model_span> open_at(std::uint32_t lane, std::int64_t time_ns) const {
    std::optional<model_span> found = latest(lane, time_ns);
    if (!found) return found;
    // As a deep nest unwinds, each moment would otherwise start from its bottom.
    std::uint32_t const start = found->position;
    if (start == last_.start && time_ns >= last_.time_ns) found = at(lane, last_.found);
    found = outward(found, [=](model_span const& s) { return s.end_ns > time_ns; });
    last_ = {time_ns, start, found ? found->position : no_parent};
    return found;
  }

  /// `span` and those around it, outermost first.
  std::vector<model_span> chain(std::optional<model_span> span) const {
    std::vector<model_span> all;
    for (; span; span = parent(*span)) all.push_back(*span);
    std::reverse(all.begin(), all.end());
    return all;
  }

 private:
  struct search {
    std::int64_t time_ns;
    std::uint32_t start, found;
  };

  std::optional<model_span> at(std::uint32_t lane, std::uint32_t position) const {
    return position != no_parent ? std::optional(model_->at(lane, position)) : std::nullopt;
  }

  mutable search last_{0, no_parent, no_parent};
  trace_model const* model_;
  bool (*is_wanted_)(span_role);
  std::vector<std::uint32_t> above_;  // of a span that is not wanted, the last before it that is
};

}  // namespace tracelet::analysis
