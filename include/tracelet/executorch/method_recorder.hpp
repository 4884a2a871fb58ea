#pragma once

#include <string_view>
#include <tracelet/executorch/late_spans.hpp>
#include <tracelet/executorch/open_events.hpp>
#include <tracelet/executorch/tensor_view.hpp>

#if TRACELET_DETAIL_HAS_EXECUTORCH

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::et {

/// Where in a method an event happens.
struct instruction {
  runtime::ChainID chain;
  runtime::DebugHandle index;

  bool is_set() const noexcept { return chain != runtime::kUnsetChainId; }
  label labelled(std::string_view name) const noexcept {
    return is_set() ? with_id(name, index) : make_label(name);
  }
};

/// Turns the runtime's events into spans and steps.
template <tracer_or_category T>
class method_recorder {
 public:
  explicit method_recorder(bool marks_steps) noexcept : marks_steps_(marks_steps) {}
  method_recorder(method_recorder const&) = delete;
  method_recorder& operator=(method_recorder const&) = delete;
  ~method_recorder() {
    open_.abandon_all();
    mark_step();
  }

  /// Returns the number that `end` takes.
  std::int64_t begin(std::string_view name, instruction at, bool has_outputs) noexcept {
    if (name == "OPERATOR_CALL") {
      // No span, or the operator would count twice: the event inside has its name.
      late_.enter_call();
      return number_of(open_.push(open_kind::unnamed_call));
    }
    if (entry* const call = open_.top(); call != nullptr && call->kind == open_kind::unnamed_call) {
      call->kind = open_kind::named_call;
      if (name.starts_with(kernel_prefix)) name.remove_prefix(kernel_prefix.size());
      if (has_outputs) keep_kernel_name(name);
      return begin_operator(open_kind::kernel, at.labelled(name), "CPU");
    }
    if (name == delegate_call) {
      std::int64_t const number =
          begin_operator(open_kind::delegate_call, at.labelled(name), "delegate");
      late_.enter_call();
      return number;
    }
    if (name == "Method::step") {
      // No span: it would only repeat its instruction's, and the last one is never ended.
      if (at.chain == 0 && at.index == 0) begin_execution();
      return open_events<T>::no_event;
    }
    if (name == "Method::execute") {
      begin_execution();
      return begin_span(open_kind::execution, make_label(name));
    }
    if (!at.is_set()) abandon_failed_execution();
    return begin_span(open_kind::other, at.labelled(name));
  }

  std::int64_t begin_delegate_event(label name) noexcept {
    return begin_operator(open_kind::delegate_event, name, "delegate");
  }

  /// A method's outputs come after its end. With `has_outputs` the step's mark waits for the next
  /// execution, so that they stay in their own step.
  void end(std::int64_t number, instruction at, bool has_outputs) noexcept {
    entry* const open = open_.find(number);
    if (open == nullptr) return;
    open_kind const kind = open->kind;
    // A delegate's events need not nest.
    if (kind != open_kind::delegate_event) open_.abandon_above(*open);
    open_.end(*open);
    if (kind == open_kind::unnamed_call) late_.record_call(at.labelled("OPERATOR_CALL"), "CPU");
    if (kind == open_kind::unnamed_call || kind == open_kind::named_call ||
        kind == open_kind::delegate_call)
      late_.leave_call();
    if (kind == open_kind::execution && !has_outputs && !is_in_call()) mark_step();
  }

  void record_late(label name, std::uint64_t begin, std::uint64_t end) noexcept {
    late_.record(name, operation_of(name), "delegate", begin, end);
  }

  /// The runtime logs an operator's outputs before it ends the event. The span ends here instead,
  /// so that measuring them is not booked to the operator. Returns the name to log `output` by.
  label end_before(runtime::EValue const& output, instruction at) noexcept {
    entry* const call = open_.innermost_of(open_kind::kernel, open_kind::delegate_call);
    if (call == nullptr) return at.labelled("intermediate");
    open_.abandon_above(*call);
    if (output.isTensor()) TRACELET_ANNOTATE(call->span, arg<"shape">(output.toTensor().sizes()));
    call->span.end();
    return at.labelled(call->kind == open_kind::kernel
                           ? std::string_view(kernel_name_, kernel_name_size_)
                           : delegate_call);
  }

 private:
  using entry = typename open_events<T>::entry;

  static constexpr std::string_view kernel_prefix = "native_call_";
  static constexpr std::string_view delegate_call = "DELEGATE_CALL";

  static std::int64_t number_of(entry const* open) noexcept {
    return open != nullptr ? open->number : open_events<T>::no_event;
  }

  /// XNNPACK numbers the nodes of one operator, as in "Add (ND) #2".
  static std::string_view operation_of(label const& name) noexcept {
    std::string_view const text = name.text.view();
    std::size_t const mark = text.find_last_not_of("0123456789");
    bool const is_numbered = mark != std::string_view::npos && mark + 1 < text.size() &&
                             std::string_view(text.data(), mark + 1).ends_with(" #");
    return {text.data(), is_numbered ? mark - 1 : text.size()};
  }

  std::int64_t begin_span(open_kind kind, label name) noexcept {
    entry* const open = open_.push(kind);
    if (open != nullptr) {
      TRACELET_SPAN_DYNAMIC(begun, T, name);
      open->span = std::move(begun);
    }
    return number_of(open);
  }

  std::int64_t begin_operator(open_kind kind, label name, std::string_view provider) noexcept {
    entry* const open = open_.push(kind);
    if (open != nullptr) {
      TRACELET_SPAN_DYNAMIC(begun, T, name, arg<"op_name">(operation_of(name)),
                            arg<"provider">(provider));
      open->span = std::move(begun);
    }
    return number_of(open);
  }

  /// A method that a kernel or a delegate runs is part of its caller's step.
  bool is_in_call() noexcept {
    return open_.innermost_of(open_kind::kernel, open_kind::delegate_call) != nullptr;
  }

  void begin_execution() noexcept {
    abandon_failed_execution();
    if (is_in_call()) return;
    mark_step();
    owes_step_ = marks_steps_;
  }

  /// On an error, `Method::execute` returns without ending its event.
  void abandon_failed_execution() noexcept {
    if (entry* const open = open_.top(); open != nullptr && open->kind == open_kind::execution) {
      open_.abandon(*open);
    }
  }

  void mark_step() noexcept {
    if (std::exchange(owes_step_, false)) T::step();
  }

  /// The runtime does not promise that a name outlives its call.
  void keep_kernel_name(std::string_view name) noexcept {
    kernel_name_size_ = cut_text(name, sizeof kernel_name_).copy(kernel_name_, sizeof kernel_name_);
  }

  open_events<T> open_;
  late_spans<T> late_;
  bool marks_steps_;
  bool owes_step_ = false;
  char kernel_name_[128]{};
  std::size_t kernel_name_size_ = 0;
};

}  // namespace detail::et
}  // namespace TRACELET_ABI
}  // namespace tracelet

#endif
