// PyTorch's profiler, on the host.

#include "analysis/base/numbers.hpp"
#include "analysis/dialects/dialect.hpp"

namespace tracelet::analysis {
namespace kineto {

constexpr known_argument arguments[] = {{"Input Dims", argument_use::shape}};

void describe(span_facts const& facts, span_meaning& meaning) {
  std::string_view const category = facts.span.category;
  if (category == "cpu_op" || category == "Operator") {
    meaning.role = span_role::operation;
    meaning.operation = facts.span.name;
    meaning.has_annotations = true;
  } else if (category == "user_annotation") {
    meaning.role = span_role::annotation;
    meaning.has_annotations = true;
  } else if (category == "python_function") {
    meaning.role = span_role::frame;
  } else if (category == "Trace" && facts.span.name.starts_with("PyTorch Profiler (")) {
    meaning.place = span_place::nowhere;
  }
}

std::optional<step_start> step_of(event const& e) {
  constexpr std::string_view prefix = "ProfilerStep#";
  if (e.kind != event_kind::span || !e.name.starts_with(prefix) || e.category.starts_with("gpu_") ||
      e.category == "User")
    return std::nullopt;
  auto const number = parse_number<std::int64_t>(e.name.substr(prefix.size()));
  return number ? std::optional(step_start{step_start::kind::numbered, *number}) : std::nullopt;
}

std::optional<span_origin> origin_of(span_facts const& facts, field_list /*details*/) {
  span_meaning meaning;
  describe(facts, meaning);
  if (meaning.role == span_role::work && !facts.span.category.starts_with("cuda_"))
    return std::nullopt;
  return span_origin::pytorch_profiler;
}

}  // namespace kineto

extern dialect const kineto_dialect{.arguments = kineto::arguments,
                                    .describe = kineto::describe,
                                    .step_of = kineto::step_of,
                                    .origin_of = kineto::origin_of};

}  // namespace tracelet::analysis
