// Clang's -ftime-trace ends with a made-up span for each name's total.

#include "analysis/dialects/dialect.hpp"

namespace tracelet::analysis {
namespace clang {

constexpr known_argument arguments[] = {{"avg ms", argument_use::presence}};

void describe(span_facts const& facts, span_meaning& meaning) {
  if (facts.span.name.starts_with("Total ") && facts.has("avg ms"))
    meaning.role = span_role::repeat;
}

}  // namespace clang

extern dialect const clang_dialect{clang::arguments, clang::describe};

}  // namespace tracelet::analysis
