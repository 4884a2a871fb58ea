#include "analysis/queries/slowest/cause_index.hpp"

#include <fmt/core.h>

namespace tracelet::analysis {
namespace {

using sample_span = std::span<sample_table::sample const>;

void for_each_thread(sample_span all, std::invocable<sample_span> auto visit) {
  while (!all.empty()) {
    auto const end = std::partition_point(
        all.begin(), all.end(), [&](auto const& s) { return s.thread == all.front().thread; });
    visit(sample_span(all.begin(), end));
    all = {end, all.end()};
  }
}

sample_span samples_between(sample_span all, std::int64_t from_ns, std::int64_t to_ns) {
  auto const at = [&](std::int64_t time_ns) {
    return std::partition_point(all.begin(), all.end(),
                                [=](auto const& s) { return s.time_ns < time_ns; });
  };
  return {at(from_ns), at(to_ns)};
}

/// The innermost functions, which say what kind of wait it was and who asked for it.
std::string stack_end(std::span<std::string_view const> functions) {
  constexpr std::size_t most = 8;
  std::string text = functions.size() > most ? "..." : "";
  for (std::string_view const function : functions.last(std::min(functions.size(), most)))
    text += fmt::format("{}{}", text.empty() ? "" : " > ", function.substr(0, function.find('@')));
  return text;
}

sampled_place largest_share(std::map<std::string, double> const& parts, double whole) {
  auto const largest = std::max_element(
      parts.begin(), parts.end(), [](auto const& a, auto const& b) { return a.second < b.second; });
  if (largest == parts.end() || whole <= 0) return {};
  return {largest->first, 100 * largest->second / whole};
}

}  // namespace

cause_index::cause_index(trace_model const& model) : model_(&model) {
  model.for_each([this](model_span const& span) { add(span); });
  for (auto& [thread, own] : threads_) {
    for (time_ranges* const ranges :
         {&own.tracer, &own.collections, &own.locks, &own.blocked, &own.preempted})
      ranges->finish();
  }
  for (auto& [process, ranges] : collections_) ranges.finish();
  sample_table const& table = model.samples();
  for_each_thread(table.blocks(),
                  [&](sample_span some) { threads_[some[0].thread].blocks = some; });
  for_each_thread(table.samples(), [&](sample_span some) {
    thread_evidence& own = threads_[some[0].thread];
    own.samples = some;
    for (sample_table::sample const& s : some) {
      own.sampled_ns.push_back(own.sampled_ns.back() +
                               static_cast<double>(table.stack_of(s).period_ns));
    }
  });
}

void cause_index::add(model_span const& span) {
  span_labels::entry const& label = model_->labels()[span.label];
  auto const cover = [&](time_ranges thread_evidence::*ranges) {
    (threads_[label.thread].*ranges).add(span.start_ns, span.end_ns);
  };
  if (label.role == span_role::blocked) cover(&thread_evidence::blocked);
  if (label.role == span_role::preempted) cover(&thread_evidence::preempted);
  if (label.place != span_place::thread || label.role == span_role::repeat) return;
  if (label.role == span_role::tracer) cover(&thread_evidence::tracer);
  if (label.role == span_role::lock) cover(&thread_evidence::locks);
  if (label.role == span_role::collection) {
    cover(&thread_evidence::collections);
    collections_[pid_of(label.thread)].add(span.start_ns, span.end_ns);
  }
  if (span.row == span_columns::no_row) return;
  if (thread_usage const used = model_->columns().usage(span.row); used.has_time)
    threads_[label.thread].usage.add(span, used);
}

cause_index::thread_evidence const* cause_index::evidence_of(stretch const& during) const {
  auto const found = threads_.find(during.thread);
  return found != threads_.end() && during.place == span_place::thread ? &found->second : nullptr;
}

time_account cause_index::account(stretch const& during) const {
  auto const covered = [&](time_ranges const& ranges) {
    return ranges.covered_ns(during.from_ns, during.to_ns);
  };
  time_account found;
  auto const time_ns = static_cast<double>(during.to_ns - during.from_ns);
  if (thread_evidence const* const own = evidence_of(during)) {
    found = own->usage.account(during.from_ns, during.to_ns);
    found.tracer_ns = covered(own->tracer);
    found.gc_ns = covered(own->collections);
    found.lock_ns = covered(own->locks);
    found.seen_blocked_ns = covered(own->blocked);
    found.seen_preempted_ns = covered(own->preempted);
    sample_span const samples = samples_between(own->samples, during.from_ns, during.to_ns);
    auto const first = static_cast<std::size_t>(samples.data() - own->samples.data());
    found.samples = static_cast<double>(samples.size());
    found.sampled_ns = own->sampled_ns[first + samples.size()] - own->sampled_ns[first];
    if (!own->samples.empty() || !own->blocked.empty() || !own->preempted.empty())
      found.watched_ns = time_ns;
  }
  found.time_ns = time_ns;
  auto const collections = collections_.find(pid_of(during.thread));
  if (collections != collections_.end() && during.place != span_place::device) {
    // Another thread's collection has not stopped this one while it ran, as native code may.
    double const idle_ns = std::max(time_ns - std::max(found.cpu_ns, found.sampled_ns), 0.0);
    found.gc_ns += std::min(covered(collections->second) - found.gc_ns, idle_ns);
  }
  return found;
}

sampled_place cause_index::blocked_at(std::span<stretch const> all) const {
  std::map<std::uint32_t, std::pair<sample_table::sample, double>> by_stack;
  double whole_ns = 0;
  for (stretch const& during : all) {
    thread_evidence const* const own = evidence_of(during);
    if (own == nullptr) continue;
    for (time_ranges::range const& gap : own->blocked.touching(during.from_ns, during.to_ns)) {
      auto const time_ns = static_cast<double>(std::min(gap.to_ns, during.to_ns) -
                                               std::max(gap.from_ns, during.from_ns));
      whole_ns += time_ns;
      sample_span const block = samples_between(own->blocks, gap.from_ns, gap.to_ns);
      if (!block.empty())
        by_stack.try_emplace(block[0].stack, block[0], 0).first->second.second += time_ns;
    }
  }
  std::map<std::string, double> parts;
  for (auto const& [stack, part] : by_stack)
    parts[stack_end(model_->samples().stack_of(part.first).functions)] += part.second;
  return largest_share(parts, whole_ns);
}

sampled_place cause_index::sampled_in(std::span<stretch const> all) const {
  std::map<std::string, double> parts;
  double whole = 0;
  for (stretch const& during : all) {
    thread_evidence const* const own = evidence_of(during);
    if (own == nullptr) continue;
    for (auto const& sample : samples_between(own->samples, during.from_ns, during.to_ns)) {
      ++parts[std::string(model_->samples().stack_of(sample).functions.back())];
      ++whole;
    }
  }
  return largest_share(parts, whole);
}

}  // namespace tracelet::analysis
