#pragma once

#include <utility>

#include "record/common.hpp"

namespace tracelet::python {

/// Records a span for each collection of the garbage collector, as one of `gc.callbacks`.
class collections {
 public:
  static void on_phase(nb::handle phase, nb::handle facts) {
    if (PyUnicode_CompareWithASCIIString(phase.ptr(), "start") == 0) return begin(facts);
    if (open.block == nullptr) return;
    detail::claimed const span = std::exchange(open, {});
    sites::annotate(span, "collected", detail::capture(number_in(facts, "collected")));
    writer::end(span.block, span.start);
  }

  static void after_fork() noexcept { has_recorded = false; }

 private:
  static inline detail::claimed open{};  // only one collection runs at a time
  static inline bool has_recorded = false;

  static std::int64_t number_in(nb::handle facts, char const* key) {
    return nb::cast<std::int64_t>(facts[key]);
  }

  // It makes no call into Python, since a collection may interrupt any code there.
  static void begin(nb::handle facts) {
    using site = detail::site<category<trace, "python">::source, "gc", "", 0>;
    // Collections alone must not make a trace, nor open the tracer.
    if (!sites::may_pass() || access::gate() == detail::unopened_gate) return;
    has_recorded = has_recorded || access::request<&detail::services::has_events>();
    if (has_recorded && site::passes()) {
      open = site::append<detail::site_kind::span, detail::span_end_size>(
          nullptr, arg<"generation">(number_in(facts, "generation")));
    }
  }
};

}  // namespace tracelet::python
