#include "analysis/dialects/dialect.hpp"

#include "all_dialects.hpp"  // the build lists this folder's files

namespace tracelet::analysis {

std::span<known_argument const> known_arguments() {
  static std::vector<known_argument> const all = [] {
    std::vector<known_argument> found;
    for (dialect const* each : all_dialects)
      found.insert(found.end(), each->arguments.begin(), each->arguments.end());
    return found;
  }();
  return all;
}

span_meaning meaning_of(span_facts const& facts) {
  span_meaning meaning{.node = facts.span.name};
  for (dialect const* each : all_dialects) {
    if (each->describe != nullptr) each->describe(facts, meaning);
  }
  if (facts.span.kind == event_kind::async_span) meaning.place = span_place::async;
  if (meaning.place == span_place::device && meaning.role < span_role::overlay &&
      !is_device_work(meaning.role))
    meaning.role = span_role::kernel;
  for (dialect const* each : all_dialects) {
    if (each->refine != nullptr) each->refine(facts, meaning);
  }
  return meaning;
}

std::optional<step_start> step_of(event const& e) {
  for (dialect const* each : all_dialects) {
    if (auto const found = each->step_of != nullptr ? each->step_of(e) : std::nullopt) return found;
  }
  return std::nullopt;
}

span_origin origin_of(span_facts const& facts, trace_info const& info) {
  span_origin origin = span_origin::other;
  for (dialect const* each : all_dialects) {
    auto const found =
        each->origin_of != nullptr ? each->origin_of(facts, info.details) : std::nullopt;
    if (found) origin = std::min(origin, *found);
  }
  return origin;
}

}  // namespace tracelet::analysis
