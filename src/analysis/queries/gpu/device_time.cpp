#include "analysis/queries/gpu/device_time.hpp"

#include <tracelet/stats/span_totals.hpp>

namespace tracelet::analysis {

namespace {

constexpr std::string_view step_key = "tracelet.step";

/// Lays the activities of each thread end to end, inside the spans that launched them.
class device_time_writer {
 public:
  device_time_writer(device_work const& work, event_sink& out)
      : work_(&work), model_(&work.model()), out_(&out) {}

  /// Those of one thread must come together, in the order of their launches.
  void add(activity const& work) {
    launch const from = work.origin.value_or(launch{work.start_ns, work.start_ns, 0, {}, {}});
    // Only as far out as the spans that are still open, or deep nesting would take quadratic time.
    std::vector<model_span> path;
    std::size_t shared = open_.size();
    auto const kept = work_->callers().outward(from.caller, [&](model_span const& span) {
      while (shared != 0 && open_[shared - 1].source > span.position) --shared;
      if (shared != 0 && open_[shared - 1].source == span.position) return true;
      path.push_back(span);
      return false;
    });
    close_to(kept ? shared : 0);
    enter_thread(from.thread);
    std::for_each(path.rbegin(), path.rend(), [&](model_span const& span) {
      open(model_->labels().example(span.label), span.start_ns, span.position);
    });
    std::size_t const depth = open_.size();
    if (!work.origin) open({.name = work_->operator_of(work)}, from.start_ns);
    open(model_->labels().example(work.label), from.start_ns);
    add_time(now_ns_, work.end_ns - work.start_ns);
    close_to(depth);
  }

  void close_to(std::size_t depth) {
    for (; open_.size() > depth; open_.pop_back()) {
      event& span = open_.back().begin;
      std::vector<field> args(span.args.begin(), span.args.end());
      if (open_.back().step) args.push_back(integer_field(step_key, *open_.back().step));
      span.kind = event_kind::span;
      span.announced = true;
      span.duration_ns = now_ns_ - span.time_ns;
      span.args = args;
      out_->write(span);
    }
  }

 private:
  struct open_span {
    event begin;
    std::uint32_t source;  // the position of the real span
    std::optional<std::int64_t> step;
  };

  void enter_thread(std::uint64_t thread) {
    if (thread == thread_ && has_thread_) return;
    thread_ = thread;
    has_thread_ = true;
    now_ns_ = 0;
    out_->write({.kind = event_kind::thread_name,
                 .pid = pid(),
                 .tid = tid(),
                 .name = model_->threads().thread_name(thread)});
  }

  void open(event begin, std::int64_t real_start_ns, std::uint32_t source = no_parent) {
    begin.kind = event_kind::begin;
    begin.depth = static_cast<std::uint32_t>(open_.size());
    begin.pid = pid();
    begin.tid = tid();
    begin.time_ns = now_ns_;

    out_->write(begin);
    open_.push_back({begin, source, model_->outline().steps.step_at(pid(), real_start_ns)});
  }

  std::uint32_t pid() const noexcept { return pid_of(thread_); }
  std::uint32_t tid() const noexcept { return tid_of(thread_); }

  device_work const* work_;
  trace_model const* model_;
  event_sink* out_;
  std::vector<open_span> open_;
  std::uint64_t thread_ = 0;
  std::int64_t now_ns_ = 0;
  bool has_thread_ = false;
};

}  // namespace

void write_device_time(device_work const& trace, event_sink& out) {
  std::vector<activity const*> order;
  for (activity const& work : trace.activities()) order.push_back(&work);
  auto const key = [](activity const* work) {
    return work->origin ? std::pair(work->origin->thread, work->origin->start_ns)
                        : std::pair(std::uint64_t{0}, work->start_ns);
  };
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return key(a) < key(b); });

  out.start(trace.model().info());
  for (auto const& [pid, name] : trace.model().threads().processes())
    out.write(
        {.kind = event_kind::process_name, .pid = static_cast<std::uint32_t>(pid), .name = name});
  device_time_writer writer(trace, out);
  for (activity const* work : order) writer.add(*work);
  writer.close_to(0);
  out.finish(trace.model().info());
}

summary_options selection_of_device_time(summary_options selection) {
  selection.window = {};
  selection.skip_steps = 0;
  auto const replace_step = [](group_by& by, std::string& argument) {
    if (by != group_by::step) return;
    by = group_by::argument;
    argument = step_key;
  };
  replace_step(selection.by, selection.argument);
  for (group_key& key : selection.then_by) replace_step(key.by, key.argument);
  return selection;
}

}  // namespace tracelet::analysis
