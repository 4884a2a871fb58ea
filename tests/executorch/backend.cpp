#include "backend.hpp"

#include <executorch/extension/kernel_util/make_boxed_from_unboxed_functor.h>
#include <executorch/runtime/backend/interface.h>
#include <executorch/runtime/core/event_tracer_hooks_delegate.h>
#include <executorch/runtime/platform/platform.h>

#include <chrono>
#include <utility>

// These two replace the runtime's weak ones.
et_timestamp_t et_pal_current_ticks() {
  std::chrono::nanoseconds const now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(now.count()) / test_backend::ns_per_tick;
}
et_tick_ratio_t et_pal_ticks_to_ns_multiplier() { return {test_backend::ns_per_tick * 2, 2}; }

namespace test_backend {
namespace {

using namespace executorch::runtime;
using executorch::aten::Tensor;

constexpr auto no_number = static_cast<DebugHandle>(kUnsetDelegateDebugIntId);

et_timestamp_t ticks_of(std::uint64_t us) { return us * 1000 / ns_per_tick; }

void negate(Tensor const& from, Tensor const& to) {
  for (ssize_t at = 0; at < from.numel(); ++at)
    to.mutable_data_ptr<float>()[at] = -from.const_data_ptr<float>()[at];
}

Tensor& negate_out(KernelRuntimeContext& /*context*/, Tensor const& input, Tensor& output) {
  negate(input, output);
  return output;
}

/// Negates a tensor, and reports in each of the ways that real delegates do.
class delegate final : public BackendInterface {
 public:
  bool is_available() const override { return true; }

  Result<DelegateHandle*> init(BackendInitContext& /*context*/, FreeableBuffer* processed,
                               ArrayRef<CompileSpec> /*specs*/) const override {
    return processed;
  }

  Error execute(BackendExecutionContext& context, DelegateHandle* /*handle*/,
                Span<EValue*> arguments) const override {
    EventTracer* const tracer = context.event_tracer();
    et_timestamp_t const begin = pal_current_ticks();
    et_timestamp_t const second = begin + ticks_of(first_node_us);
    et_timestamp_t const third = second + ticks_of(200), end = third + ticks_of(100);
    while (pal_current_ticks() <= end) {
    }

    EventTracerEntry const copy = event_tracer_start_profiling_delegate(tracer, "copy", no_number);
    if (std::exchange(fails_once, false) || context.allocate(96) == nullptr) return Error::Internal;
    Tensor const output = arguments[1]->toTensor();
    negate(arguments[0]->toTensor(), output);
    event_tracer_end_profiling_delegate(tracer, copy);

    event_tracer_log_profiling_delegate(tracer, "Add (ND) #1", no_number, begin, second);
    event_tracer_log_profiling_delegate(tracer, "Add (ND) #2", no_number, second, third);
    event_tracer_log_profiling_delegate(tracer, nullptr, 70, third, end, "x", 1);
    // It overlaps those, as another stream's work would.
    event_tracer_log_profiling_delegate(tracer, "transfer", no_number, second - ticks_of(50),
                                        second + ticks_of(100));

    Tensor const both[] = {arguments[0]->toTensor(), output};
    event_tracer_log_output_delegate(tracer, "inner", no_number, output);
    event_tracer_log_output_delegate(tracer, "secret", no_number, output);
    event_tracer_log_output_delegate(tracer, "both", no_number, ArrayRef<Tensor>(both, 2));
    event_tracer_log_output_delegate(tracer, nullptr, 70, 5);
    event_tracer_log_output_delegate(tracer, "scale", no_number, 0.5);
    event_tracer_log_output_delegate(tracer, "is_fused", no_number, true);
    return Error::Ok;
  }
};

delegate instance;
[[maybe_unused]] Error const registered = register_backend({"TestBackend", &instance});

EXECUTORCH_LIBRARY(test, "negate.out", negate_out);

}  // namespace
}  // namespace test_backend
