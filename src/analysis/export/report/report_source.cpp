#include "analysis/export/report/report_source.hpp"

#include "analysis/export/report/timeline/timeline.hpp"
#include "analysis/queries/sampled_tree.hpp"
#include "analysis/queries/summary_rows.hpp"

namespace tracelet::analysis {
namespace {

/// The time that the selected spans and samples cover. It is empty if there are none.
time_range extent_of(selection const& spans) {
  time_range all{INT64_MAX, INT64_MIN};
  auto const cover = [&](std::int64_t start_ns, std::int64_t end_ns) {
    all = {std::min(all.from_ns, start_ns), std::max(all.to_ns, end_ns)};
  };
  spans.for_each([&](selected_span const& span) { cover(span.start_ns, span.end_ns); });
  for_each_counter(spans, [&](counter_row const&, std::span<counter_sample const> samples) {
    cover(samples.front().time_ns, samples.back().time_ns);
  });
  return all;
}

/// What both sides of a comparison show.
void add_figures(report_source& to, selected_trace& trace, bool is_compared) {
  std::string const& file = to.files.emplace_back(input_name(trace.input.files().name()));
  to.groups.add(trace.rows);
  if (is_compared) to.runs.add_run(trace.rows);
  // A note of the reader is a warning: the trace is not all that was recorded.
  for (std::string const& note : trace.input.notes()) to.warnings.push_back({file, note});
  for (std::string const& note : trace.remarks) to.remarks.push_back({file, note});
  for (open_stack& stack : open_stacks(trace.spans)) to.open.push_back({file, std::move(stack)});
}

/// Gathers what happened when, from the traces as they were recorded.
class moment_reader {
 public:
  moment_reader(report_source& to, run_reading const& how, std::size_t runs)
      : to_(&to), how_(&how), runs_(runs) {}

  void add(selected_trace& trace) {
    trace_model const& model = trace.recorded();
    selection const cut(model, how_->selection), whole(model, how_->selection, window_edges::whole);
    time_range const extent = extent_of(cut);
    std::size_t const run = to_->files.size();
    if (extent.from_ns > extent.to_ns) return;
    to_->longest_ns = std::max(to_->longest_ns, extent.to_ns - extent.from_ns);
    device_work const work(cut);
    if (work.has_any()) to_->gpu.add(work, trace.input.files().name(), runs_ > 1);

    grouping rows(whole, how_->for_comparison);
    call_context const context(model);
    worst_calls worst = find_worst_calls(trace.input, whole, context, to_->text);
    std::string const file = input_name(trace.input.files().name());
    timelines_.offer({worst.calls.empty() ? nanoseconds() : -worst.calls[0].row.excess, run}, [&] {
      std::size_t const bytes =
          report_source::timeline_bytes / std::min(runs_, report_source::most_timelines);
      return run_timeline{
          run, file,
          make_timeline({&trace.input, &rows, &context, &work, worst.calls, extent, to_->text},
                        bytes)};
    });
    add_calls(worst.calls, rows, run);
    for (worst_calls::name_tail& tail : worst.tails) to_->tails.push_back({file, std::move(tail)});
    keep_first(to_->tails, worst_calls::most_tails, [](auto const& t) { return t.what.excess_ns; });
    summary_options const& options = how_->selection;
    if (options.by != group_by::name || !options.then_by.empty() || how_->device_time) return;
    add_spreads(std::move(worst.names));
    add_sites(whole);
  }

  void finish() {
    to_->timelines = timelines_.sorted();
    std::ranges::sort(to_->timelines, {}, &run_timeline::run);
  }

 private:
  template <class Item>
  static void keep_first(std::vector<Item>& items, std::size_t most, auto weight) {
    std::stable_sort(items.begin(), items.end(),
                     [&](Item const& a, Item const& b) { return weight(a) > weight(b); });
    if (items.size() > most)
      items.erase(items.begin() + static_cast<std::ptrdiff_t>(most), items.end());
  }

  void add_calls(std::vector<slow_call>& calls, grouping& rows, std::size_t run) {
    std::set<std::uint32_t> guilty;
    for (std::size_t number = 0; number < calls.size(); ++number) {
      call_moment const& moment = calls[number].moment;
      worst_calls::key row(rows.name(rows.key_of(moment.call)),
                           rows.spans().model().labels()[moment.call.label].place);
      bool const is_repeat = !guilty.insert(moment.guilty.position).second;
      to_->calls.push_back({std::move(calls[number]), std::move(row), run, number, is_repeat});
    }
    keep_first(to_->calls, worst_calls::most, [](auto const& c) { return c.call.row.excess; });
  }

  void add_spreads(decltype(report_source::spreads) names) {
    to_->spreads.merge(names);
    for (auto const& [name, own] : names) {
      worst_calls::name_spread& most = to_->spreads[name];
      most = {std::max(most.calls, own.calls), std::max(most.excess_ns, own.excess_ns)};
    }
  }

  void add_sites(selection const& spans) {
    for (std::uint32_t label = 0; label < spans.model().labels().size(); ++label) {
      if (std::string place = spans.model().place_of(label); !place.empty())
        to_->sites[spans.name(label)].insert(std::move(place));
    }
  }

  report_source* to_;
  run_reading const* how_;
  std::size_t runs_;
  best_items<std::pair<nanoseconds, std::size_t>, run_timeline> timelines_{
      report_source::most_timelines};
};

}  // namespace

report_source report_source::of_base(std::vector<run_files> const& runs, run_reading const& how,
                                     listener& out) {
  report_source source;
  for_each_run(runs, how, out, [&](selected_trace& trace) { add_figures(source, trace, true); });
  return source;
}

report_source report_source::of(std::vector<run_files> const& runs, run_reading how,
                                text_arguments text, listener& out) {
  how.needs = device_work::needs(how.selection, needs_to_explain(worst_calls::most_of_name));
  how.needs.counters = true;
  how.reads = passes::several;
  report_source source;
  source.text = text;
  source.is_device_time = how.device_time;
  moment_reader moments(source, how, runs.size());
  for_each_run(runs, how, out, [&](selected_trace& trace) {
    // This comes first, since it needs for a while the memory that the groups then keep.
    moments.add(trace);
    add_figures(source, trace, how.for_comparison);
    add_with_samples(source.tree, trace.rows);
  });
  moments.finish();
  return source;
}

}  // namespace tracelet::analysis
