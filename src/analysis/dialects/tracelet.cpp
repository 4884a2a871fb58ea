// Our own recorder, `record --sample`, and what our readers add to other tools' spans.

#include "analysis/dialects/dialect.hpp"
#include "analysis/import/sample_format.hpp"
#include "analysis/import/thread_time.hpp"

namespace tracelet::analysis {
namespace own {

constexpr known_argument arguments[] = {{unfinished_arg.key, argument_use::presence},
                                        {clamped_arg.key, argument_use::presence},
                                        {"shape", argument_use::shape},
                                        {"step", argument_use::step},
                                        {"cpu_ns", argument_use::cpu_ns},
                                        {thread_length_key, argument_use::cpu_us},
                                        {"faults", argument_use::faults},
                                        {"waits", argument_use::waits},
                                        {"preemptions", argument_use::preemptions},
                                        {"holder", argument_use::holder}};

void describe(span_facts const& facts, span_meaning& meaning) {
  event const& e = facts.span;
  meaning.is_unfinished = facts.has(unfinished_arg.key);
  meaning.is_clamped = facts.has(clamped_arg.key);
  if (e.category == "lock") meaning.role = span_role::lock;
  if (e.category == "tracelet" && e.name.starts_with("tracelet: "))
    meaning.role = span_role::tracer;
  if (e.category == off_cpu_category)
    meaning.role = e.name == preempted_name ? span_role::preempted : span_role::blocked;
  if (is_track(e.tid)) meaning.place = span_place::device;
  // The "0" of a track "GPU 0 copies".
  if (meaning.device.empty() && facts.thread.starts_with("GPU "))
    meaning.device =
        facts.thread.substr(0, facts.thread.find_first_not_of("0123456789", 4)).substr(4);
}

/// The instant that `T::step()` records.
std::optional<step_start> step_of(event const& e) {
  field const* const number =
      e.kind == event_kind::instant && e.name == "step" ? e.find("step") : nullptr;
  if (number == nullptr || !number->is_number() || number->is_real()) return std::nullopt;
  return step_start{step_start::kind::boundary, number->as_integer()};
}

}  // namespace own

extern dialect const tracelet_dialect{
    .arguments = own::arguments, .describe = own::describe, .step_of = own::step_of};

}  // namespace tracelet::analysis
