// Our own recorder, `record --sample`, and what our readers add to other tools' spans.

#include "analysis/base/fields.hpp"
#include "analysis/base/value_text.hpp"
#include "analysis/dialects/dialect.hpp"
#include "analysis/dialects/source_sites.hpp"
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
                                        {"runqueue_ns", argument_use::runqueue_ns},
                                        {"holder", argument_use::holder},
                                        {"last_holder", argument_use::last_holder}};

constexpr std::string_view python_category = "python";

void describe(span_facts const& facts, span_meaning& meaning) {
  event const& e = facts.span;
  meaning.is_unfinished = facts.has(unfinished_arg.key);
  meaning.is_clamped = facts.has(clamped_arg.key);
  if (e.category == "lock") meaning.role = span_role::lock;
  if (e.category == "tracelet" && e.name.starts_with("tracelet: "))
    meaning.role = span_role::tracer;
  // The collector holds the interpreter's lock.
  if (e.category == python_category && e.name == "gc") meaning.role = span_role::collection;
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

/// Visits the members of each site. False if there is no list of them, which each trace of ours
/// has.
bool for_each_site(field_list details, std::invocable<field_list> auto visit) {
  bool is_ours = false;
  for_each_site_list(details, [&](field_list list) {
    is_ours = true;
    for_each_value(list, [&](field_list site) { visit(members_of(site)); });
  });
  return is_ours;
}

/// No trace states its language. But a macro's site has its source file, and Python has a category.
std::optional<span_origin> origin_of(span_facts const& facts, field_list details) {
  event const& e = facts.span;
  std::string named_in, unnamed_in;  // a site without a name gets one at run time
  bool has_c = false, has_cpp = false;
  bool const is_ours = for_each_site(details, [&](field_list site) {
    std::string const name = member_text(site, "name"), file = member_text(site, "file");
    if (!file.ends_with(".h")) (file.ends_with(".c") ? has_c : has_cpp) = true;
    if (member_text(site, "cat") != e.category) return;
    if (name == e.name) named_in = file;
    if (name.empty()) unnamed_in = file;
  });
  if (!is_ours) return std::nullopt;
  std::string const& file = named_in.empty() ? unnamed_in : named_in;
  if (file.ends_with(".c")) return span_origin::c;
  if (!file.empty() && !file.ends_with(".h")) return span_origin::cpp;
  if (file.empty() && (e.category == python_category || facts.process.starts_with("python")))
    return span_origin::python;
  // A header may be of either language, and C's run-time names have no file.
  if (has_c != has_cpp && (has_c || !file.empty()))
    return has_c ? span_origin::c : span_origin::cpp;
  return span_origin::tracelet;
}

}  // namespace own

extern dialect const tracelet_dialect{.arguments = own::arguments,
                                      .describe = own::describe,
                                      .step_of = own::step_of,
                                      .origin_of = own::origin_of};

}  // namespace tracelet::analysis
