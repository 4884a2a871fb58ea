#pragma once

#include <tracelet/executorch/method_recorder.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

struct executorch_options {
  /// Whether each execution of a method is a step. Turn it off if you call `step()` yourself.
  bool steps = true;
};

#if TRACELET_DETAIL_HAS_EXECUTORCH

namespace detail::et {

template <tracer_or_category T>
class event_tracer final : public runtime::EventTracer {
  using entry = runtime::EventTracerEntry;
  using event_number = runtime::DelegateDebugIntId;
  using log_level = runtime::EventTracerDebugLogLevel;
  using result = runtime::Result<bool>;

 public:
  explicit event_tracer(executorch_options options = {}) noexcept : recorder_(options.steps) {
    // The runtime then does not even call for an operator.
    if constexpr (!T::enabled) {
      set_event_tracer_profiling_level(runtime::EventTracerProfilingLevel::kProfileMethodOnly);
    }
  }

  // The runtime and its delegates call the rest.

  void create_event_block(char const* /*name*/) noexcept override {}

  entry start_profiling(char const* name, runtime::ChainID chain = runtime::kUnsetChainId,
                        runtime::DebugHandle index = runtime::kUnsetDebugHandle) noexcept override {
    instruction const given{chain, index};
    instruction const at = given.is_set() ? given : present();
    if constexpr (!T::enabled) return entry_for(0, at);
    return entry_for(recorder_.begin(as_text(name), at, logs(log_level::kIntermediateOutputs)), at);
  }

  void end_profiling(entry begun) noexcept override {
    if constexpr (T::enabled) {
      recorder_.end(begun.event_id, {begun.chain_id, begun.debug_handle},
                    logs(log_level::kProgramOutputs));
    }
  }

  entry start_profiling_delegate(char const* name, event_number number) noexcept override {
    if constexpr (!T::enabled) return entry_for(0, present());
    return entry_for(recorder_.begin_delegate_event(label_of(name, number)), present());
  }

  /// Metadata is left out: only the delegate's own tools can read it.
  void end_profiling_delegate(entry begun, void const* /*metadata*/ = nullptr,
                              std::size_t /*size*/ = 0) noexcept override {
    end_profiling(begun);
  }

  void log_profiling_delegate(char const* name, event_number number, et_timestamp_t begin,
                              et_timestamp_t end, void const* /*metadata*/ = nullptr,
                              std::size_t /*size*/ = 0) noexcept override {
    if constexpr (T::enabled) recorder_.record_late(label_of(name, number), begin, end);
  }

  runtime::AllocatorID track_allocator(char const* allocator) noexcept override {
    if (allocator_count_ == allocator_limit) return 0;
    allocators_[allocator_count_] = T::intern(allocator);
    return ++allocator_count_;
  }

  void track_allocation(runtime::AllocatorID id, std::size_t bytes) noexcept override {
    name const allocator = id != 0 && id <= allocator_count_ ? allocators_[id - 1] : name();
    TRACELET_INSTANT(T, "allocation", arg<"allocator">(std::string_view(allocator)),
                     arg<"bytes">(bytes));
  }

  result log_evalue(runtime::EValue const& value,
                    runtime::LoggedEValueType type) noexcept override {
    if constexpr (!T::enabled) return false;
    label const named = type == runtime::LoggedEValueType::kProgramOutput
                            ? make_label("output")
                            : recorder_.end_before(value, present());
    if (value.isTensor()) return log(named, value.toTensor());
    if (value.isTensorList()) return log(named, value.toTensorList());
    if (value.isInt()) return log(named, value.toInt());
    if (value.isDouble()) return log(named, value.toDouble());
    if (value.isBool()) return log(named, value.toBool());
    return false;
  }

  result log_intermediate_output_delegate(char const* name, event_number number,
                                          aten::Tensor const& output) override {
    return log_filtered(name, number, output);
  }
  result log_intermediate_output_delegate(char const* name, event_number number,
                                          runtime::ArrayRef<aten::Tensor> output) override {
    return log_filtered(name, number, output);
  }
  result log_intermediate_output_delegate(char const* name, event_number number,
                                          int const& output) override {
    return log_filtered(name, number, output);
  }
  result log_intermediate_output_delegate(char const* name, event_number number,
                                          bool const& output) override {
    return log_filtered(name, number, output);
  }
  result log_intermediate_output_delegate(char const* name, event_number number,
                                          double const& output) override {
    return log_filtered(name, number, output);
  }

  /// As with ETDump, what the filter matches is left out. It must outlive this tracer.
  void set_delegation_intermediate_output_filter(
      runtime::EventTracerFilterBase* filter) noexcept override {
    filter_ = filter;
  }

 private:
  static constexpr std::uint32_t allocator_limit = 16;

  static entry entry_for(std::int64_t number, instruction at) noexcept {
    entry made{};
    made.event_id = number;
    made.chain_id = at.chain;
    made.debug_handle = at.index;
    return made;
  }

  /// Whether it passed the tracer's switch and filter, which alone let the macro evaluate it.
  static bool log(label named, auto const& value) noexcept {
    bool is_logged = false;
    TRACELET_VALUE(T, named, (is_logged = true, value));
    return is_logged;
  }

  result log_filtered(char const* name, event_number number, auto const& output) {
    if (!T::enabled || !logs(log_level::kIntermediateOutputs)) return false;
    if (filter_ != nullptr) {
      result const matches = filter_->filter(name, number);
      if (!matches.ok()) return matches.error();
      if (matches.get()) return false;
    }
    return log(label_of(name, number), output);
  }

  bool logs(log_level wanted) const noexcept { return event_tracer_debug_level_ >= wanted; }
  instruction present() const noexcept { return {chain_id_, debug_handle_}; }

  /// A delegate gives an event either a name or a number.
  label label_of(char const* name, event_number number) const noexcept {
    return name != nullptr ? present().labelled(name) : with_id("DELEGATE_EVENT", number);
  }

  method_recorder<T> recorder_;
  runtime::EventTracerFilterBase* filter_ = nullptr;
  tracelet::name allocators_[allocator_limit];
  std::uint32_t allocator_count_ = 0;
};

}  // namespace detail::et

/// ExecuTorch's `EventTracer`, recording into `T`, a tracer or a category. One thread may use it at
/// a time, and it must outlive the methods that were loaded with it.
template <detail::et::tracer_or_category T>
using executorch_tracer = detail::et::event_tracer<T>;

#else

template <class T>
class executorch_tracer : detail::et::missing_runtime<T> {};

#endif

}  // namespace TRACELET_ABI
}  // namespace tracelet
