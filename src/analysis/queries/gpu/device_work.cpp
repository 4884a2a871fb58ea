#include "analysis/queries/gpu/device_work.hpp"

#include "analysis/base/ranks.hpp"

namespace tracelet::analysis {
namespace {

template <class Item>
void sort_by(std::vector<Item>& items, auto key) {
  std::stable_sort(items.begin(), items.end(),
                   [&](Item const& a, Item const& b) { return key(a) < key(b); });
}

bool is_on_host(span_role role) { return role < span_role::overlay && !is_device_work(role); }

}  // namespace

device_work::device_work(selection const& spans) : spans_(&spans) {
  // In Perfetto's format the details are flat, as in "merged.0.file".
  is_merged_ = std::ranges::any_of(model().info().details, [](field const& f) {
    return f.key == "merged" || f.key == "merged.0.file";
  });
  span_labels const& labels = model().labels();
  std::vector<model_span> found;
  model().for_each([&](model_span const& span) {
    if (is_device_work(labels[span.label].role) && labels[span.label].place == span_place::device)
      found.push_back(span);
  });
  if (found.empty()) return;
  survey_labels();
  hosts_.emplace(model(), is_on_host);
  callers_.emplace(model(),
                   [](span_role role) { return is_on_host(role) && !is_device_call(role); });
  index_launches();
  sort_by(found, [](model_span const& span) { return span.start_ns; });
  for (model_span const& span : found) add(span);
}

/// Launches' ids are unique only within each of the traces that were merged.
std::string_view device_work::scope_of(std::uint64_t thread) const {
  std::string_view const process = model().threads().process_name(pid_of(thread));
  return is_merged_ ? process.substr(0, process.find(": ")) : "";
}

/// Within what a device's name means one device.
std::pair<std::string_view, std::uint32_t> device_work::owner_of(
    std::uint32_t label, span_meaning const& meaning) const {
  std::uint64_t const thread = model().labels()[label].thread;
  return {scope_of(thread), meaning.device_spans_processes ? 0 : pid_of(thread)};
}

void device_work::survey_labels() {
  for (std::uint32_t label = 0; label < model().labels().size(); ++label) {
    span_meaning const meaning = model().labels().meaning(label);
    has_annotations_ = has_annotations_ || meaning.has_annotations;
    communicates_.push_back(meaning.communicates);
    if (!is_device_work(meaning.role) || meaning.device.empty()) continue;
    std::string& only =
        only_devices_.try_emplace(owner_of(label, meaning), meaning.device).first->second;
    if (only != meaning.device) only.clear();
  }
}

device_work::device_label device_work::describe(std::uint32_t label) {
  std::uint64_t const thread = model().labels()[label].thread;
  span_meaning const meaning = model().labels().meaning(label);
  auto const owner = owner_of(label, meaning);
  std::string_view const scope = owner.first;
  std::string const& number = meaning.device.empty() ? only_devices_[owner] : meaning.device;
  auto const make = [&] {
    return analysis::device{fmt::format("{}{}GPU{}{}", scope, scope.empty() ? "" : ", ",
                                        number.empty() ? "" : " ", number),
                            rank_of_process(scope)};
  };
  std::uint32_t const device = devices_.number(make, scope, owner.second, number);
  std::string name(model().threads().thread_name(thread));
  if (!meaning.stream.empty()) name = fmt::format("stream {}", meaning.stream);
  if (name.empty()) name = fmt::format("stream {}", tid_of(thread));
  std::uint32_t const stream = stream_numbers_.number(name, device);
  if (stream == streams_.size()) streams_.push_back({std::move(name), device});
  return {stream, meaning.operation, meaning.is_local};
}

void device_work::index_launches() {
  std::uint32_t most = 0;
  model().for_each([&](model_span const& span) {
    span_labels::entry const& label = model().labels()[span.label];
    if (label.place != span_place::thread || !hosts_->has(span)) return;
    auto const [first, last] = model().lanes().positions(span.lane);
    if (last - first >= most) std::tie(most, busiest_lane_) = std::pair(last - first, span.lane);
    auto const id = model().columns().links(span.row).launch_id;
    if (id && is_device_call(label.role)) calls_.emplace_back(*id, span);
  });
  // The longest, since a call of the runtime holds the driver's.
  sort_by(calls_,
          [](auto const& call) { return std::pair(call.first, -call.second.duration_ns()); });
  sort_by(flow_starts_ = model().columns().flow_starts,
          [](flow_point const& p) { return std::pair(p.id, p.time_ns); });
  sort_by(flow_ends_ = model().columns().flow_ends,
          [](flow_point const& p) { return std::pair(p.thread, p.time_ns); });
}

void device_work::add(model_span const& span) {
  span_labels::entry const& label = model().labels()[span.label];
  if (!labels_.contains(span.label)) labels_[span.label] = describe(span.label);
  standing const part = spans_->standing_of(span.label);
  if (part == standing::absent) return;
  auto const id = model().columns().links(span.row).launch_id;
  std::optional<launch> const origin =
      id ? launch_by_id(*id, label.thread) : launch_by_flow(span, label.thread);
  launch const issued = origin.value_or(launch{span.start_ns, span.start_ns, label.thread, {}, {}});
  model_span kept = span;
  if (!spans_->clip(kept) || spans_->is_warm_up(issued.thread, issued.start_ns) ||
      spans_->is_first_call(span))
    return;
  activities_.push_back({kept.start_ns, kept.end_ns, span.position, span.label,
                         labels_[span.label].stream, label.role, part == standing::listed,
                         span.duration_ns() < issued.end_ns - issued.start_ns,
                         std::max<std::int64_t>(span.start_ns - issued.end_ns, 0), origin});
}

std::optional<launch> device_work::launch_by_id(std::uint64_t id, std::uint64_t thread) const {
  auto found = std::partition_point(calls_.begin(), calls_.end(),
                                    [id](auto const& call) { return call.first < id; });
  for (; found != calls_.end() && found->first == id; ++found) {
    model_span const& call = found->second;
    std::uint64_t const host = model().labels()[call.label].thread;
    if (scope_of(host) == scope_of(thread))
      return launch{call.start_ns, call.end_ns, host, call,
                    callers_->open_at(call.lane, call.start_ns)};
  }
  return std::nullopt;
}

/// The last start before the activity's end, since an id may be used again.
std::optional<launch> device_work::launch_by_flow(model_span const& work,
                                                  std::uint64_t thread) const {
  std::optional<std::uint64_t> id = model().columns().links(work.row).flow;
  auto const end = std::partition_point(flow_ends_.begin(), flow_ends_.end(), [&](auto const& p) {
    return std::pair(p.thread, p.time_ns) < std::pair(thread, work.start_ns);
  });
  if (!id && end != flow_ends_.end() && end->thread == thread && end->time_ns == work.start_ns)
    id = end->id;
  if (!id) return std::nullopt;
  auto start = std::partition_point(flow_starts_.begin(), flow_starts_.end(), [&](auto const& p) {
    return std::pair(p.id, p.time_ns) <= std::pair(*id, work.end_ns);
  });
  // With none before, the two clocks are a little apart.
  if (start != flow_starts_.begin() && start[-1].id == *id) --start;
  if (start == flow_starts_.end() || start->id != *id) return std::nullopt;

  launch found{start->time_ns, start->time_ns, start->thread, {}, {}};
  auto const lane = model().lanes().lane_of_thread(start->thread);
  if (!lane) return found;
  found.caller = callers_->open_at(*lane, start->time_ns);
  found.call = hosts_->latest(*lane, start->time_ns);
  if (found.call && found.call->start_ns == start->time_ns) {
    found.end_ns = found.call->end_ns;
  } else {
    found.call = hosts_->open_at(*lane, start->time_ns);
  }
  // rocprof's arrows start in the middle of the call.
  if (found.call && is_device_call(model().labels()[found.call->label].role))
    std::tie(found.start_ns, found.end_ns) = std::pair(found.call->start_ns, found.call->end_ns);
  return found;
}

std::string_view device_work::name_of(std::optional<model_span> const& span) const {
  return span ? model().labels().name(span->label) : no_span_name;
}

std::optional<model_span> device_work::operator_span(
    std::optional<model_span> const& caller) const {
  return callers_->outward(
      caller,
      [&](model_span const& span) { return model().labels()[span.label].role != span_role::frame; },
      operators_);
}

std::string_view device_work::operator_at(std::optional<model_span> const& caller) const {
  return name_of(operator_span(caller));
}

bool device_work::is_of_collective(activity const& work) const {
  if (work.role != span_role::kernel || !work.origin || labels_.at(work.label).is_local)
    return false;
  auto const caller = operator_span(work.origin->caller);
  return caller && communicates_[caller->label];
}

std::string_view device_work::annotation_at(std::optional<model_span> const& caller) const {
  return name_of(callers_->outward(
      caller,
      [&](model_span const& span) {
        span_role const role = model().labels()[span.label].role;
        return has_annotations_
                   ? role == span_role::annotation
                   : role != span_role::frame && callers_->parent_position(span) == no_parent;
      },
      annotations_));
}

std::string_view device_work::operator_of(activity const& work) const {
  std::string_view const stated = labels_.at(work.label).stated_operator;
  if (!stated.empty()) return stated;
  return work.origin ? operator_at(work.origin->caller) : no_launch_name;
}

std::string_view device_work::annotation_of(activity const& work) const {
  return work.origin ? annotation_at(work.origin->caller) : no_launch_name;
}

// Any such span is open at the middle.
std::string device_work::host_during(std::int64_t start_ns, std::int64_t length_ns,
                                     activity const& next) const {
  if (!busiest_lane_) return "";
  auto const lane =
      next.origin ? model().lanes().lane_of_thread(next.origin->thread) : busiest_lane_;
  if (!lane) return "no span";
  std::int64_t const middle_ns = start_ns + length_ns / 2;
  auto const covers_half = [&](model_span const& s) {
    return std::min(s.end_ns, start_ns + length_ns) - std::max(s.start_ns, start_ns) >=
           length_ns / 2;
  };
  auto const span = hosts_->outward(hosts_->open_at(*lane, middle_ns), covers_half);
  if (!span) return "no span";
  auto const caller = callers_->outward(callers_->open_at(*lane, middle_ns), covers_half);
  std::string_view last = name_of(span);
  std::string path(last);
  for (std::string_view const outer : {operator_at(caller), annotation_at(caller)}) {
    if (outer != no_span_name && outer != std::exchange(last, outer))
      path += fmt::format(" in {}", outer);
  }
  return path;
}

void device_work::require_any(run_files const& files) const {
  if (!has_any()) throw trace_error(fmt::format("{}: {}", input_name(files.name()), notes()[0]));
}

trace_notes device_work::notes() const {
  trace_notes found;
  if (!has_any()) {
    found.emplace_back(
        "there is no device activity: no kernels or copies of PyTorch, ONNX Runtime or rocprof, "
        "and no span "
        "on a track. PyTorch's profiler needs ProfilerActivity.CUDA for them");
  } else if (spans_->options().skip_steps != 0 && model().outline().steps.empty()) {
    found.emplace_back(step_index::missing_note);
  } else if (activities_.empty()) {
    found.push_back("no device activity is selected; " + model().outline().extent_text());
  }
  spans_->note_clamped(found);
  return found;
}

}  // namespace tracelet::analysis
