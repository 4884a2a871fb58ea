#include <tracelet/core.hpp>

using trace = tracelet::tracer<>;

struct spin_lock {
  static void lock() {}
  static bool try_lock() { return true; }
  static void unlock() {}
};

bool record_elsewhere() {
  tracelet::traced_mutex<trace, "lock", spin_lock> mutex;
  tracelet::flush_hook const hook(trace(), [&] { mutex.lock(); });
  TRACELET_CHECK(mutex.try_lock(), "it is free after ", 0.5, " s");
  float const values[] = {1, 2};
  TRACELET_SCOPE(trace, "elsewhere", tracelet::arg<"values">(values));
  TRACELET_VALUE(trace, "tensor", tracelet::tensor(values, {2}));
  trace::step();
  return trace::set_filter("") && trace::dump("dumped.json") && trace::measure().span_ns > 0;
}
