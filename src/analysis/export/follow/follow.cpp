// Each look reads only what is new, and the longer past only if that holds a slow call.

#include "analysis/export/follow/follow.hpp"

#include "analysis/base/plain_text.hpp"
#include "analysis/export/follow/known_calls.hpp"
#include "analysis/import/live/run_watcher.hpp"

namespace tracelet::analysis {
namespace {

constexpr std::int64_t millisecond = 1'000'000;
constexpr std::int64_t pause_ns = 200 * millisecond;
/// A thread may be held up between a span's end and its record, so looks overlap.
constexpr std::int64_t overlap_ns = 500 * millisecond;
/// Typical calls come from this time before a slow one.
constexpr std::int64_t past_ns = 5'000 * millisecond;
constexpr std::int64_t saved_before_ns = 500 * millisecond, saved_after_ns = 100 * millisecond;

class program_follower {
 public:
  program_follower(follow_order const& order, listener& out) : order_(&order), out_(&out) {}

  /// If it throws, the next look finds the same calls.
  void look(sighting const& seen, bool is_last, std::vector<slow_call>& found) {
    run_state const& state = *seen.state;
    std::int64_t const from_ns =
        std::max<std::int64_t>(seen_ns_ ? *seen_ns_ - overlap_ns : state.latest_ns() - past_ns, 0);
    trace_model recent({.options = order_->options});
    seen.run.read_from(from_ns, recent);
    std::vector<known_calls::call> fresh =
        new_calls(recent, from_ns, is_last ? INT64_MAX : state.now_ns() - saved_after_ns);
    if (!fresh.empty()) explain(seen, fresh, found);

    if (std::int64_t const whole_ns = whole_from_ns(recent.info());
        seen_ns_ && whole_ns > *seen_ns_) {
      out_->notes(order_->path,
                  {fmt::format("fell behind: the calls that ended from {} to {} were gone before "
                               "they were read; a larger TRACELET_LIMIT helps",
                               timestamp_text(*seen_ns_), timestamp_text(whole_ns))});
    }
    for (known_calls::call const& call : fresh) shown_.add(call);
    shown_.forget_before(from_ns - overlap_ns);
    seen_before_ns_ = seen_ns_.value_or(from_ns);
    seen_ns_ = state.latest_ns();
    last_file_ = seen.run.last_file();
    is_open_ = !is_last || last_file_.is_journal;
  }

  /// For a program that is no longer seen: its last calls are in the files that it has left.
  void look_at_remains(std::vector<slow_call>& found) {
    if (!std::exchange(is_open_, false)) return;
    // The last look may have met the journal just as the program emptied it.
    seen_ns_ = seen_before_ns_;
    if (trace_files const files = files_of_process(last_file_); !files.empty()) {
      look(sighting(files), true, found);
      is_open_ = false;
      return;
    }
    out_->notes(
        order_->path,
        {fmt::format("the calls that ended after {} were not seen, since no trace of them is left",
                     timestamp_text(*seen_ns_))});
  }

 private:
  std::vector<known_calls::call> new_calls(trace_model const& model, std::int64_t from_ns,
                                           std::int64_t to_ns) const {
    known_calls shown = shown_;
    std::vector<known_calls::call> fresh;
    selection(model, order_->options, window_edges::whole).for_each([&](selected_span const& span) {
      if (span.duration_ns() <= order_->search.above_ns || !span.is_listed() ||
          span.end_ns < from_ns || span.end_ns > to_ns ||
          model.labels()[span.label].is_unfinished ||
          !model.known_name_of(span.label).matches(order_->search.glob))
        return;
      if (known_calls::call call(model, span); !shown.take(call)) fresh.push_back(std::move(call));
    });
    std::ranges::sort(fresh, {}, &known_calls::call::start_ns);
    return fresh;
  }

  /// Of `fresh`, it leaves those that this further reading still had.
  void explain(sighting const& seen, std::vector<known_calls::call>& fresh,
               std::vector<slow_call>& found) const {
    auto past = std::make_unique<spooled_trace>();
    seen.run.read_from(std::max<std::int64_t>(fresh.front().start_ns - past_ns, 0), *past);
    std::int64_t const base_ns = past->info.base_time_ns;
    note_list unsaid;  // a piece of a running program's trace is incomplete in every way
    trace_input input(order_->path, unsaid, std::move(past));
    known_calls wanted;
    for (known_calls::call const& call : fresh) wanted.add(call);
    slow_search search = order_->search;
    search.is_wanted = [&](trace_model const& model, model_span const& call) {
      return wanted.take({model, call});
    };
    std::vector<slow_call> calls = find_slow_calls(input, order_->options, search).slowest;
    std::erase_if(fresh, [&](known_calls::call const& call) { return wanted.take(call); });
    if (order_->folder) save(input, fresh, base_ns, seen.state->pid(), calls);
    if (fresh.size() > search.most) {
      out_->notes(order_->path,
                  {fmt::format("of {} slow calls at once, only the {} slowest are shown",
                               fresh.size(), search.most)});
    }
    found.insert(found.end(), calls.begin(), calls.end());
  }

  /// Calls that are near each other share a file.
  void save(trace_input& input, std::vector<known_calls::call> const& fresh, std::int64_t base_ns,
            std::int64_t pid, std::vector<slow_call>& calls) const {
    for (auto next = fresh.begin(); next != fresh.end();) {
      std::int64_t const start_ns = next->start_ns;
      time_window window{start_ns - saved_before_ns, start_ns, time_anchor::zero,
                         time_anchor::zero};
      for (; next != fresh.end() && next->start_ns - saved_before_ns <= window.to_ns; ++next)
        window.to_ns = std::max(window.to_ns, next->end_ns + saved_after_ns);
      std::optional<std::string> const file =
          order_->folder->save(input, window, base_ns + start_ns, pid);
      for (slow_call& call : calls) {
        std::int64_t const from_ns = call.row.start.count();
        if (file && from_ns >= window.from_ns && from_ns < window.to_ns)
          call.row.command = cut_command(*file, from_ns, from_ns + call.row.took.count());
      }
    }
  }

  follow_order const* order_;
  listener* out_;
  std::optional<std::int64_t> seen_ns_;  // the last event of the last look
  std::int64_t seen_before_ns_ = 0;      // and of the one before
  known_calls shown_;
  trace_file last_file_;
  bool is_open_ = false;
};

}  // namespace

void follow_slow_calls(follow_order const& order, listener& out,
                       std::function<bool(std::vector<slow_call> const&)> const& show) {
  run_watcher watcher(order.path);
  watcher.await_start(std::chrono::seconds(5));
  std::map<process_identity, program_follower> programs;
  for (bool goes_on = true; goes_on;) {
    std::vector<slow_call> found;
    std::set<process_identity> present;
    goes_on = false;
    watcher.look([&](std::vector<sighting> const& runs) {
      for (sighting const& each : runs) {
        process_identity const& process = each.run.last_file().process;
        bool const is_last = !each.state->goes_on() || watcher.is_left_by(each);
        programs.try_emplace(process, order, out).first->second.look(each, is_last, found);
        present.insert(process);
        goes_on = goes_on || !is_last;
      }
    });
    for (auto& [process, program] : programs) {
      if (!present.contains(process) || !goes_on) program.look_at_remains(found);
    }
    std::ranges::sort(found, {}, [](slow_call const& c) { return c.row.start + c.row.took; });
    goes_on = show(found) && goes_on;
    if (goes_on) std::this_thread::sleep_for(nanoseconds(pause_ns));
  }
}

}  // namespace tracelet::analysis
