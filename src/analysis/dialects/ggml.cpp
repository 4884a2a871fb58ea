// ggml's graphs and nodes, as `record --operators` writes them.

#include "analysis/dialects/dialect.hpp"

namespace tracelet::analysis {
namespace ggml {

constexpr known_argument arguments[] = {{"backend", argument_use::presence},
                                        {"backend", argument_use::text},
                                        {"node", argument_use::text},
                                        {"fused", argument_use::text}};

void describe(span_facts const& facts, span_meaning& meaning) {
  if (facts.span.category != "ggml") return;
  if (facts.span.name == "graph") meaning.role = span_role::run;
  if (!facts.has("backend")) return;
  meaning.role = span_role::operation;
  meaning.operation = facts.has("fused") ? facts.text("fused") : facts.span.name;
  meaning.node = facts.text("node");
  meaning.provider = facts.text("backend");
}

}  // namespace ggml

extern dialect const ggml_dialect{ggml::arguments, ggml::describe};

}  // namespace tracelet::analysis
