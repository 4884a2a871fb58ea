#pragma once

#include "analysis/model/nesting.hpp"
#include "analysis/model/selection_rules.hpp"

namespace tracelet::analysis {

/// How far a span takes part. Each includes the one before.
enum class standing : std::uint8_t {
  absent,   // as if it had never been recorded
  nested,   // its time is not its parent's own, as for a warm-up call
  weighed,  // it is part of the whole, of which others have shares
  listed,
};

struct selected_span : model_span {
  bool is_listed() const noexcept { return part == standing::listed; }

  standing part;
  span_place place;
  bool is_work;
};

/// An option, or one item of it, that no span of a trace matches.
struct unmatched_option {
  std::string what;        // the same in any trace
  std::string near = {};   // ends the note
  bool is_mistake = true;  // a category may merely not occur in this trace
};

/// What becomes of a span that lies partly in the window.
enum class window_edges : std::uint8_t { cut, whole };

/// Whose first calls are warm-up.
enum class warm_up : std::uint8_t { names_in_trace, nodes_in_window };

/// A model's spans as some options see them. This is the only place that applies those.
class selection {
 public:
  selection(trace_model const& model, summary_options options,
            window_edges edges = window_edges::cut, warm_up of = warm_up::names_in_trace);

  trace_model const& model() const noexcept { return *model_; }
  summary_options const& options() const noexcept { return options_; }
  time_range window() const noexcept { return window_; }

  /// By its label alone.
  standing standing_of(std::uint32_t label) const noexcept { return labels_[label].part; }

  bool is_warm_up(std::uint64_t thread, std::int64_t time_ns) const {
    return model_->outline().steps.is_in_first(options_.skip_steps, pid_of(thread), time_ns);
  }

  bool is_first_call(model_span const& span) const {
    return options_.skip_calls != 0 && is_skipped_[span.position];
  }

  /// Leaves a span as the window has it. False if it is outside.
  bool clip(lane_span& span) const noexcept {
    if (!window_.touches(span.start_ns, span.end_ns)) return false;
    if (edges_ == window_edges::whole) return true;
    span.start_ns = std::max(span.start_ns, window_.from_ns);
    span.end_ns = std::min(span.end_ns, window_.to_ns);
    return true;
  }

  /// Those that are not absent: by lane, parents first.
  void for_each(std::invocable<selected_span> auto visit) const {
    model_->for_each([&](model_span const& whole) {
      label_view const label = labels_[whole.label];
      selected_span span{whole, label.part, label.place, label.is_work};
      if (span.part != standing::absent && (is_by_label_ || restrict(span))) visit(span);
    });
  }

  /// As the free `nest`. What is no work gets no self time. Returns the wholes.
  template <std::semiregular Token>
  place_times nest(auto enter, std::invocable<Token const&, std::int64_t> auto leave) const {
    struct open_span {
      Token token;
      span_place place;
      bool is_work, is_weighed;
    };
    place_times wholes;
    analysis::nest<open_span>(
        *this,
        [&](selected_span const& span, open_span const* parent) {
          return open_span{enter(span, parent != nullptr ? &parent->token : nullptr), span.place,
                           span.is_work, span.part >= standing::weighed};
        },
        [&](open_span const& span, std::int64_t self_ns) {
          if (span.is_work && span.is_weighed) wholes.add(span.place, self_ns);
          leave(span.token, span.is_work ? self_ns : 0);
        });
    return wholes;
  }

  /// As the options read it.
  std::string name(std::uint32_t label) const;

  /// Those still open at the trace's end, in nesting order, whatever the window.
  std::vector<model_span> unfinished() const;

  std::vector<unmatched_option> unmatched(bool with_arguments = true) const;
  /// Those, and why nothing is selected, if that is so.
  trace_notes notes(bool with_arguments = true) const;
  /// Those too, and what makes self times doubtful.
  trace_notes notes_on_nesting() const;
  void note_clamped(trace_notes& notes) const;

 private:
  struct label_view {
    standing part;
    span_place place;
    bool is_work;
  };

  /// Applies what depends on a span's time. False if it is then absent.
  bool restrict(selected_span& span) const noexcept {
    bool const is_inside = clip(span);
    if (!is_inside || is_skipped_[span.position]) span.part = standing::nested;
    return is_inside || edges_ == window_edges::whole;
  }

  standing judge(std::uint32_t label) const;
  void skip_first_calls(warm_up of);
  std::uint64_t count(bool (*is_counted)(span_labels::entry const&)) const;

  trace_model const* model_;
  summary_options options_;
  window_edges edges_;
  time_range window_;
  std::vector<label_view> labels_;
  std::vector<bool> is_skipped_;  // by position
  bool is_by_label_;
};

}  // namespace tracelet::analysis
