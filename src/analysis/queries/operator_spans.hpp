#pragma once

#include "analysis/model/selection_text.hpp"
#include "analysis/queries/gpu/device_work.hpp"

namespace tracelet::analysis {

/// The spans that stand for a trace's operators, and the kernels of their runs.
class operator_spans {
 public:
  /// In a trace without runs, each node's first calls are skipped in place of them.
  operator_spans(trace_model const& model, summary_options options, std::uint64_t skip_runs)
      : skip_runs_(skip_runs),
        spans_(model, find_runs(model, std::move(options)), window_edges::whole,
               warm_up::nodes_in_window),
        devices_(spans_) {
    for (std::uint32_t label = 0; label < model.labels().size(); ++label) {
      meanings_.push_back(model.labels().meaning(label));
      if (spans_.standing_of(label) >= standing::weighed)
        source_ = std::min(source_, source_of(label));
    }
    if (groups_by(spans_.options(), group_by::argument)) split_operators();
    for (span_meaning const& meaning : meanings_)
      needs_provider_ |= meaning.is_profiled_node && meaning.provider.has_value();
  }

  /// Has `options` split the operators by "shape", however its producer calls that, or by
  /// "arg:KEY".
  static void split_by(std::string_view what, summary_options& options) {
    if (what.starts_with("arg:") && what != "arg:")
      return options.then_by.push_back({group_by::argument, std::string(what.substr(4))});
    if (what != "shape") reject(what, "shape, or arg:KEY");
    for (known_argument const& known : known_arguments()) {
      if (known.use == argument_use::shape)
        options.then_by.push_back({group_by::argument, std::string(known.key)});
    }
  }

  span_meaning const& meaning(std::uint32_t label) const { return meanings_[label]; }
  /// Whether the trace tells more of an operator than its name.
  bool has_nodes() const {
    return std::ranges::any_of(meanings_, [](span_meaning const& m) {
      return m.role == span_role::operation && (m.provider || m.node != m.operation);
    });
  }
  device_work const& devices() const noexcept { return devices_; }

  /// Whether it is a node's own work, and no wait around that.
  bool is_kernel_time(std::uint32_t label) const {
    return meanings_[label].role != span_role::fence &&
           (meanings_[label].provider || !needs_provider_);
  }

  /// The nodes, in nesting order. Those that are not listed are still part of the whole.
  void for_each(std::invocable<selected_span> auto visit) const {
    spans_.for_each([&](selected_span const& span) {
      if (source_ != source::none && source_of(span.label) == source_ && counts(span)) visit(span);
    });
  }

  void for_each_kernel(std::invocable<activity> auto visit) const {
    for (activity const& work : devices_.activities()) {
      // Those during the set-up copy the weights to the device.
      if (work.start_ns >= std::max(set_up_ns_, counted_from(work.label))) visit(work);
    }
  }

  trace_notes notes() const {
    std::uint64_t repeats = 0, counted = 0;
    bool has_any = false;
    spans_.for_each([&](selected_span const& span) {
      if (source_of(span.label) == source::none) return;
      has_any = true;
      if (counts(span)) ++(source_of(span.label) == source_ ? counted : repeats);
    });
    for_each_kernel([&](activity const& /*work*/) { ++counted; });
    trace_notes found = spans_.notes(false);
    if (groups_by(spans_.options(), group_by::argument) && !is_split_)
      found.emplace_back(
          "no operator has that argument; shapes need `record --shapes`, or the profiler's own "
          "option");
    if (counted == 0 && (has_any || devices_.has_any()) && skip_runs_ != 0) {
      found = {"every run was skipped"};
    } else if (counted == 0) {
      found.emplace_back(R"(no counted span is an operator, or has an "op_name"; try summary)");
    }
    note_count(found, R"(other spans with an "op_name", left out since nodes tell of that work)",
               repeats);
    return found;
  }

 private:
  /// Only the first that a trace has counts, since the others would tell of the same work again.
  enum class source : std::uint8_t { profiler, thread, async, none };

  /// Each operator becomes one for each value of the arguments, as in "aten::mm / [[8,4],[4,2]]".
  void split_operators() {
    for (std::uint32_t label = 0; label < meanings_.size(); ++label) {
      std::string name(meanings_[label].operation);
      for (group_key const& key : keys_of(spans_.options())) {
        std::string const value =
            key.by == group_by::argument
                ? member_text(spans_.model().labels().example(label).args, key.argument)
                : "";
        if (!value.empty()) name += " / " + value;
        is_split_ = is_split_ || !value.empty();
      }
      meanings_[label].operation = split_names_.keep(name);
    }
  }

  source source_of(std::uint32_t label) const {
    span_meaning const& meaning = meanings_[label];
    if (meaning.role != span_role::operation && meaning.role != span_role::fence)
      return source::none;
    if (meaning.is_profiled_node) return source::profiler;
    return meaning.place == span_place::async ? source::async : source::thread;
  }

  bool counts(selected_span const& span) const {
    return span.part >= standing::weighed && span.start_ns >= counted_from(span.label);
  }

  summary_options find_runs(trace_model const& model, summary_options options) {
    time_range const window = model.outline().resolve(options.window);
    std::map<std::uint32_t, std::vector<std::int64_t>> starts;  // by pid
    model.for_each([&](model_span const& span) {
      span_labels::entry const& label = model.labels()[span.label];
      if (!window.touches(span.start_ns, span.end_ns)) return;
      if (label.role == span_role::run && skip_runs_ != 0)
        starts[pid_of(label.thread)].push_back(span.start_ns);
      if (label.role == span_role::setup)
        set_up_ns_ = set_up_ns_ == INT64_MIN ? span.end_ns : std::min(set_up_ns_, span.end_ns);
    });
    for (auto& [pid, own] : starts) {
      if (skip_runs_ >= own.size())
        throw trace_error(
            fmt::format("skipping {} of {} runs leaves none", skip_runs_, own.size()));
      std::sort(own.begin(), own.end());
      counted_from_[pid] = own[skip_runs_];
      earliest_ns_ =
          counted_from_.size() == 1 ? own[skip_runs_] : std::min(earliest_ns_, own[skip_runs_]);
    }
    if (starts.empty()) options.skip_calls = skip_runs_;
    return options;
  }

  /// A GPU's kernels may be in a process of their own, which has no runs.
  std::int64_t counted_from(std::uint32_t label) const {
    auto const own = counted_from_.find(pid_of(spans_.model().labels()[label].thread));
    return own != counted_from_.end() ? own->second : earliest_ns_;
  }

  std::uint64_t skip_runs_;
  std::map<std::uint32_t, std::int64_t> counted_from_;  // by pid
  std::int64_t earliest_ns_ = INT64_MIN, set_up_ns_ = INT64_MIN;
  selection spans_;
  device_work devices_;
  std::vector<span_meaning> meanings_;  // by label
  string_pool split_names_;
  source source_ = source::none;
  bool needs_provider_ = false, is_split_ = false;
};

}  // namespace tracelet::analysis
