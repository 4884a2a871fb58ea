// Usage: executorch-program MODEL [WORD...]
// Runs model.json's method five times, and prints its output's sum. The words choose what differs.

#include <executorch/runtime/executor/method.h>
#include <executorch/runtime/executor/program.h>
#include <executorch/runtime/platform/runtime.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <numeric>
#include <set>
#include <string>
#include <tracelet/executorch.hpp>

#include "backend.hpp"

namespace {

using namespace executorch::runtime;

std::set<std::string> words;

class file_loader final : public DataLoader {
 public:
  explicit file_loader(char const* path) {
    size_ = static_cast<std::size_t>(
        std::ifstream(path, std::ios::binary).read(bytes_, sizeof bytes_).gcount());
  }
  Result<FreeableBuffer> load(std::size_t offset, std::size_t size,
                              SegmentInfo const& /*segment*/) const override {
    return FreeableBuffer(bytes_ + offset, size, nullptr);
  }
  Result<std::size_t> size() const override { return size_; }

 private:
  alignas(64) char bytes_[4096]{};
  std::size_t size_;
};

struct secret_filter final : EventTracerFilterBase {
  Result<bool> filter(char const* name, DelegateDebugIntId /*number*/) override {
    return name != nullptr && std::string_view(name) == "secret";
  }
};

Error set_inputs(Method& method) {
  using executorch::aten::ScalarType, executorch::aten::TensorImpl;
  float left[] = {1, 2, 3, -1, -2, -3}, right[12];
  std::fill_n(right, 12, 1.0F);
  std::int32_t left_sizes[] = {2, 3}, right_sizes[] = {3, 4};
  TensorImpl first(ScalarType::Float, 2, left_sizes, left),
      second(ScalarType::Float, 2, right_sizes, right);
  Error const error = method.set_input(executorch::aten::Tensor(&first), 0);
  return error != Error::Ok ? error : method.set_input(executorch::aten::Tensor(&second), 1);
}

Error execute(Method& method) {
  if (!words.contains("stepwise")) return method.execute();
  Error error = Error::Ok;
  while (error == Error::Ok) error = method.step();
  return error == Error::EndOfMethod ? method.reset_execution() : error;
}

/// Calls that the runtime itself does not make, or not in this way.
void call_directly(EventTracer& events) {
  events.track_allocation(events.track_allocator(std::string("arena").c_str()), 64);
  events.track_allocation(1000, 8);
  EventTracerEntry const first = events.start_profiling_delegate("first", -1);
  EventTracerEntry const second = events.start_profiling_delegate("second", -1);
  events.end_profiling_delegate(first);
  events.end_profiling_delegate(second);
  EventTracerEntry const outermost = events.start_profiling("deep");
  events.end_profiling(first);
  events.end_profiling({});
  for (int depth = 1; depth < 20; ++depth) events.start_profiling("deep");
  events.end_profiling(outermost);
}

template <class Trace>
int run(Program const& program) {
  using trace = Trace;
  alignas(64) static std::uint8_t method_bytes[16384], temporary_bytes[1024], planned_bytes[512];
  tracelet::executorch_allocator<trace, "method"> allocator(sizeof method_bytes, method_bytes);
  tracelet::executorch_allocator<trace, "temporary"> temporary(sizeof temporary_bytes,
                                                               temporary_bytes);
  Span<std::uint8_t> buffer(planned_bytes, sizeof planned_bytes);
  HierarchicalAllocator planned({&buffer, 1});
  MemoryManager memory(&allocator, &planned, &temporary);

  secret_filter filter;
  tracelet::executorch_tracer<trace> events;
  Result<Method> method = program.load_method("forward", &memory, &events);
  tracelet::executorch_tracer<trace> without_steps({.steps = false});
  Result<Method> stepless = program.load_method(
      "forward", &memory, words.contains("stepless") ? &without_steps : nullptr);
  if (!method.ok() || !stepless.ok()) return 1;
  Method& chosen = words.contains("stepless") ? *stepless : *method;

  if (words.contains("outputs")) {
    events.set_event_tracer_debug_level(EventTracerDebugLogLevel::kIntermediateOutputs);
    events.set_delegation_intermediate_output_filter(&filter);
  }
  if (words.contains("direct")) call_directly(events);

  for (int turn = 0; turn < 5; ++turn) {
    bool const fails = words.contains("fail") && turn == 1;
    test_backend::fails_once = fails;
    test_backend::first_node_us = words.contains("slow") && turn == 3 ? 300'000 : 300;
    if (set_inputs(chosen) != Error::Ok || (execute(chosen) != Error::Ok) != fails) return 1;
  }
  auto const* const output = chosen.get_output(0).toTensor().const_data_ptr<float>();
  std::printf("%g\n", std::accumulate(output, output + 8, 0.0));
  return 0;
}

int run_into_image(Program const& program) {
  using trace = tracelet::tracer<tracelet::storage::image<65536>>;
  int const status = run<trace>(program);
  std::span<std::byte const> const image = trace::image();
  std::ofstream("run.image", std::ios::binary)
      .write(reinterpret_cast<char const*>(image.data()),
             static_cast<std::streamsize>(image.size()));
  return status;
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 2) return 2;
  words.insert(arguments + 2, arguments + count);
  if (words.contains("coarse")) test_backend::ns_per_tick = 10'000;
  runtime_init();
  file_loader loader(arguments[1]);
  Result<Program> const program = Program::load(&loader);
  if (!program.ok()) return 1;

  using trace = tracelet::tracer<>;
  if (words.contains("null")) return run<tracelet::null_tracer>(*program);
  if (words.contains("category")) return run<tracelet::category<trace, "model">>(*program);
  if (words.contains("image")) return run_into_image(*program);
  return run<trace>(*program);
}
