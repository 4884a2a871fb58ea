#include "gpu/device_trace.hpp"

#include <algorithm>
#include <tracelet/analysis/spans/span_labels.hpp>
#include <tracelet/analysis/value_text.hpp>
#include <tracelet/event/thread_key.hpp>
#include <tuple>

#include "common/ranks.hpp"

namespace tracelet::cli {

namespace {

activity_class class_of(event const& e) {
  if (e.name.starts_with("nccl") || e.name.starts_with("rccl") || contains(e.name, "ncclKernel"))
    return activity_class::communication;
  bool const moves_bytes = e.name.starts_with("Memcpy") || e.name.starts_with("Memset") ||
                           e.category == "gpu_memcpy" || e.category == "gpu_memset";
  return moves_bytes ? activity_class::memory : activity_class::compute;
}

std::optional<std::uint64_t> correlation_of(event const& e) {
  field const* const id = e.find("correlation");
  return id != nullptr && id->is_number() ? std::optional(id->bits) : std::nullopt;
}

/// The "0" of "GPU 0 copies".
std::string_view device_in_name(std::string_view track) {
  if (!track.starts_with("GPU ")) return {};
  track.remove_prefix(4);
  return track.substr(0, track.find_first_not_of("0123456789"));
}

}  // namespace

read_options device_trace::needed_input() const {
  std::vector<std::string> keys(std::begin(device_keys), std::end(device_keys));
  keys.insert(keys.end(), {"correlation", "device", "op_name", std::string(step_index::key),
                           std::string(clamped_arg.key)});
  for (group_key const& key : keys_of(selection_)) keys.push_back(key.argument);
  return {.needed_args = std::move(keys)};
}

void device_trace::write(event const& e) {
  origin_.write(e);
  steps_.read(e);
  threads_.read(e);
  if (e.kind == event_kind::span) add_span(e);
  if (e.kind == event_kind::span || e.kind == event_kind::instant) {
    for (field const& f : e.args) {
      if (is_flow(f)) add_flow(e, f.kind == field_kind::flow_out, f.bits);
    }
  } else if (e.kind >= event_kind::flow_start && e.kind <= event_kind::flow_end &&
             e.category != "ac2g") {
    // PyTorch's "ac2g" arrows only repeat its correlations.
    add_flow(e, e.kind == event_kind::flow_start, e.id);
  }
}

std::uint32_t device_trace::label_of(event const& e) {
  std::vector<field> args;
  auto const keep = [&](std::string const& key) {
    if (!key.empty() && e.find(key) != nullptr)
      args.push_back(text_field(key, keep_argument(e, key)));
  };
  keep(selection_.argument);
  for (group_key const& key : selection_.then_by) keep(key.argument);
  auto const make = [&] {
    return stored_event(event{.name = e.name, .category = e.category, .args = args});
  };
  return labels_.number(make, e.name, e.category, args.empty() ? "" : json_members(args));
}

std::string_view device_trace::keep_argument(event const& e, std::string_view key) {
  return texts_.keep(member_text(e.args, key));
}

void device_trace::add_span(event const& e) {
  span_place const place = place_of(e);
  if (place == span_place::nowhere || is_device_mark(e.category) || e.category == off_cpu_category)
    return;
  std::int64_t const end_ns = e.time_ns + e.duration_ns;
  auto const correlation = correlation_of(e);
  clamped_ += e.find(clamped_arg.key) != nullptr ? 1U : 0U;
  if (place == span_place::device || may_be_on_device(e.category)) {
    candidates_.push_back(
        {{e.time_ns, end_ns, label_of(e), 0, class_of(e), keep_argument(e, "op_name")},
         thread_key(e),
         correlation ? span_place::device : place,
         keep_argument(e, "device"),
         keep_argument(e, "stream"),
         correlation});
    return;
  }
  host_role const role = role_of(e.category);
  is_from_torch_ = is_from_torch_ || role == host_role::annotation || e.category == "cpu_op";
  host_.add({e.time_ns, end_ns, thread_key(e), label_of(e), e.depth, role});
  if (role == host_role::call && correlation)
    calls_.push_back({*correlation, thread_key(e), e.time_ns, end_ns});
}

void device_trace::add_flow(event const& e, bool is_start, std::uint64_t id) {
  if (is_start == is_track(e.tid)) return;
  // An arrow's end comes right behind its span, which tells apart those that start together.
  if (!is_start && !candidates_.empty()) {
    candidate& last = candidates_.back();
    if (last.thread == thread_key(e) && last.work.start_ns == e.time_ns && !last.flow)
      return void(last.flow = id);
  }
  (is_start ? flow_starts_ : flow_ends_).push_back({id, thread_key(e), e.time_ns, e.time_ns});
}

void device_trace::finish(trace_info const& info) {
  details_ = stored_event(info.details);
  info_ = info;
  info_.details = details_.args();
  is_merged_ = find_field(info.details, "merged") != nullptr;
  steps_.finish(origin_ns());
  window_ = origin_.resolve(selection_.window);

  std::erase_if(candidates_, [&](candidate const& c) {
    if (threads_.place(c.place, describe(c.work.label).category, pid_of(c.thread)) ==
        span_place::device)
      return false;
    host_.add({c.work.start_ns, c.work.end_ns, c.thread, c.work.label, 0, host_role::operation});
    return true;
  });
  host_.finish();
  auto const sort_by = [](auto& list, auto const& key) {
    std::stable_sort(list.begin(), list.end(),
                     [&](auto const& a, auto const& b) { return key(a) < key(b); });
  };
  sort_by(calls_, [](link const& l) { return std::pair(l.id, l.start_ns - l.end_ns); });
  sort_by(flow_starts_, [](link const& l) { return std::pair(l.id, l.start_ns); });
  sort_by(flow_ends_, [](link const& l) { return std::pair(l.thread, l.start_ns); });
  sort_by(candidates_, [](candidate const& c) { return c.work.start_ns; });
  for (candidate const& found : candidates_) accept(found);
  candidates_ = {};
}

void device_trace::accept(candidate const& found) {
  activity work = found.work;
  work.stream = stream_of(found);
  work.origin = found.correlation ? launch_by_correlation(found) : launch_by_flow(found);
  launch const issued =
      work.origin.value_or(launch{work.start_ns, work.start_ns, found.thread, nullptr});
  work.delay_ns = std::max<std::int64_t>(work.start_ns - issued.end_ns, 0);
  work.is_shorter_than_launch = work.end_ns - work.start_ns < issued.end_ns - issued.start_ns;
  if (select(work.start_ns, work.end_ns, issued.thread, issued.start_ns))
    activities_.push_back(work);
}

bool device_trace::select(std::int64_t& start_ns, std::int64_t& end_ns, std::uint64_t thread,
                          std::int64_t issued_ns) const {
  std::int64_t const origin = origin_ns();
  if (!touches(window_, start_ns - origin, end_ns - start_ns)) return false;
  start_ns = origin + std::max(start_ns - origin, window_.from_ns);
  end_ns = origin + std::min(end_ns - origin, window_.to_ns);
  return !steps_.is_in_first(selection_.skip_steps, pid_of(thread), issued_ns);
}

/// Correlations are unique only within each of the traces that were merged.
std::string_view device_trace::scope_of(std::uint64_t thread) const {
  auto const process = threads_.processes().find(pid_of(thread));
  if (!is_merged_ || process == threads_.processes().end()) return {};
  return std::string_view(process->second).substr(0, process->second.find(": "));
}

std::uint32_t device_trace::stream_of(candidate const& found) {
  std::uint32_t const pid = pid_of(found.thread), tid = tid_of(found.thread);
  std::string_view const lane = threads_.bare_thread(pid, tid), scope = scope_of(found.thread);
  std::string_view const number = found.device.empty() ? device_in_name(lane) : found.device;
  std::uint32_t const device = device_numbers_.number(number, pid);
  if (device == devices_.size()) {
    devices_.push_back(
        {join({scope, scope.empty() ? "" : ", ", "GPU", number.empty() ? "" : " ", number}),
         rank_of_process(scope)});
  }
  std::string name = found.stream.empty() ? std::string(lane) : join({"stream ", found.stream});
  if (name.empty()) name = join({"stream ", decimal(tid)});
  std::uint32_t const stream = stream_numbers_.number(name, device);
  if (stream == streams_.size()) streams_.push_back({std::move(name), device});
  return stream;
}

/// The longest, since a call of the runtime holds the driver's.
std::optional<launch> device_trace::launch_by_correlation(candidate const& found) const {
  auto call = std::partition_point(calls_.begin(), calls_.end(),
                                   [&](link const& l) { return l.id < found.correlation; });
  for (; call != calls_.end() && call->id == found.correlation; ++call) {
    if (scope_of(call->thread) != scope_of(found.thread)) continue;
    host_span const* span = host_.latest(call->thread, call->start_ns);
    while (span->end_ns < call->end_ns && span->outer != nullptr) span = span->outer;
    return launch{call->start_ns, call->end_ns, call->thread, span};
  }
  return std::nullopt;
}

/// The last start before the activity's end, since an id may be used again.
std::optional<launch> device_trace::launch_by_flow(candidate const& found) const {
  auto const place = std::pair(found.thread, found.work.start_ns);
  auto const end = std::partition_point(flow_ends_.begin(), flow_ends_.end(), [&](link const& l) {
    return std::pair(l.thread, l.start_ns) < place;
  });
  if (!found.flow && (end == flow_ends_.end() || std::pair(end->thread, end->start_ns) != place))
    return std::nullopt;
  std::uint64_t const id = found.flow ? *found.flow : end->id;
  auto start = std::partition_point(flow_starts_.begin(), flow_starts_.end(), [&](link const& l) {
    return std::pair(l.id, l.start_ns) <= std::pair(id, found.work.end_ns);
  });
  // With none before, the two clocks are a little apart.
  if (start != flow_starts_.begin() && start[-1].id == id) --start;
  if (start == flow_starts_.end() || start->id != id) return std::nullopt;
  host_span const* span = host_.latest(start->thread, start->start_ns);
  bool const is_own = span != nullptr && span->start_ns == start->start_ns;
  if (!is_own) span = host_spans::open_at(span, start->start_ns);
  return launch{start->start_ns, is_own ? span->end_ns : start->start_ns, start->thread, span};
}

std::string_view device_trace::operator_at(host_span const* span, std::int64_t time_ns) const {
  span = host_spans::open_at(span, time_ns, [](host_span const& s) {
    return s.role == host_role::operation || s.role == host_role::annotation;
  });
  return span != nullptr ? name(span->label) : no_span_name;
}

std::string_view device_trace::annotation_at(host_span const* span, std::int64_t time_ns) const {
  span = host_spans::open_at(span, time_ns, [&](host_span const& s) {
    return is_from_torch_ ? s.role == host_role::annotation
                          : s.role == host_role::operation && s.outer == nullptr;
  });
  return span != nullptr ? name(span->label) : no_span_name;
}

std::string_view device_trace::operator_of(activity const& work) const {
  if (!work.stated_operator.empty()) return work.stated_operator;
  return work.origin ? operator_at(work.origin->span, work.origin->start_ns) : no_launch_name;
}

std::string_view device_trace::annotation_of(activity const& work) const {
  return work.origin ? annotation_at(work.origin->span, work.origin->start_ns) : no_launch_name;
}

trace_notes device_trace::notes() const {
  trace_notes found;
  if (!has_activities()) {
    found.emplace_back(
        "there is no device activity: no kernels or copies of PyTorch or ONNX Runtime, and no span "
        "on a track. "
        "PyTorch's profiler needs ProfilerActivity.CUDA for them");
  } else if (selection_.skip_steps != 0 && steps_.empty()) {
    found.emplace_back(step_index::missing_note);
  } else if (activities_.empty()) {
    found.push_back("no device activity is selected; " + origin_.extent_text());
  }
  note_count(found, clamped_note, clamped_);
  return found;
}

}  // namespace tracelet::cli
