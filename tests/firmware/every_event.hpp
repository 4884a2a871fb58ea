#pragma once

#include <array>
#include <tracelet/tracelet.hpp>

/// Each kind of event and call that an image takes. `pass(n)` lets `n` ticks go by.
template <class T>
void record_every_event(void (*pass)(std::uint64_t)) {
  using tracelet::arg;
  using operators = tracelet::category<T, "op">;
  TRACELET_THREAD_NAME(T, "first");
  T::set_metadata("model", "old");
  T::set_metadata("model", "keyword");
  T::set_metadata("layers", 3);
  TRACELET_SCOPE(T, "outer", arg<"text">("some"), arg<"real">(0.5F),
                 arg<"shape">(std::array{2, 3}));
  pass(1);
  {
    TRACELET_SCOPE_DYNAMIC(operators, T::intern("conv"), arg<"big">(std::int64_t{1} << 40U));
    TRACELET_SCOPE_DYNAMIC(operators, tracelet::with_id("copied", 7));
    pass(2);
  }
  TRACELET_ASYNC(request, T, "request", arg<"number">(1));
  TRACELET_SPAN(phase, T, "load");
  pass(3);
  TRACELET_ANNOTATE(phase, arg<"bytes">(64));
  TRACELET_NEXT(phase, "store");
  pass(4);
  phase.end();
  request.end();
  TRACELET_COUNTER(T, "level", 5);
  T::step();
  T::stop();
  TRACELET_INSTANT(T, "unseen");
  T::start();
  TRACELET_INSTANT(T, "seen");
}
