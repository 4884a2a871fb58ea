// AMD's rocprof. Its processes are kinds of events, so one device has several. Version 1 tells them
// by their names, and version 2 by categories too.

#include "analysis/dialects/dialect.hpp"

namespace tracelet::analysis {
namespace rocprof {

constexpr known_argument arguments[] = {{"BeginNs", argument_use::presence},
                                        {"cid", argument_use::presence},
                                        {"dev-id", argument_use::text}};

void describe(span_facts const& facts, span_meaning& meaning) {
  bool const is_first = facts.has("BeginNs");
  if (!is_first && !facts.has("cid")) return;
  std::string_view kind = is_first ? facts.process : facts.span.category;
  if (std::size_t const label = kind.rfind(": "); label != kind.npos)
    kind.remove_prefix(label + 2);  // a merge's
  std::string_view const name = facts.span.name;
  if (kind.starts_with("CPU") && (name.starts_with("hip") || name.starts_with("hsa_")))
    meaning.role = device_call_role(name);
  bool const is_copy = kind == "COPY" || kind == "HIPBLITKERNELS";
  if (!is_copy && !kind.starts_with("GPU") && kind != "gpu") return;
  meaning.place = span_place::device;
  meaning.role = is_copy                      ? span_role::copy
                 : name == "<barrier packet>" ? span_role::overlay
                                              : span_role::kernel;
  meaning.device_spans_processes = true;
  if (is_copy) {
    meaning.device = facts.text("dev-id");
  } else {
    meaning.device = is_first ? std::string(kind.substr(3)) : std::to_string(facts.span.tid - 1);
  }
}

}  // namespace rocprof

extern dialect const rocprof_dialect{rocprof::arguments, rocprof::describe};

}  // namespace tracelet::analysis
