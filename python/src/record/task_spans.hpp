#pragma once

#include "record/open_span.hpp"

namespace tracelet::python {

/// Keeps the innermost span of each asyncio task in a context variable, which new tasks and
/// `asyncio.to_thread` inherit. The variable holds a capsule of a `node`, or None.
class task_spans {
 public:
  /// False if this code is sure to be outside any task.
  TRACELET_DETAIL_INLINE static bool may_be_inside() noexcept {
    PyThreadState const* const thread = PyThreadState_Get();
    return thread->context != nullptr && outside != place_of(*thread);
  }

  /// `begin` gets the span that the new one is within, or null.
  static void begin_within(std::invocable<whole_span*> auto begin) {
    nb::object const outer = innermost();
    begin(outer.is_none() ? nullptr : &node_in(outer).span);
  }

  /// The same for `span`, which then is the innermost. Returns what `leave` needs, or nothing.
  static nb::object enter(open_span& span, std::invocable<whole_span*> auto begin) {
    nb::object const outer = innermost();
    bool const is_inside = !outer.is_none() || has_running_loop();
    if (!is_inside) outside = place_of(*PyThreadState_Get());
    begin(outer.is_none() ? nullptr : &node_in(outer).span);
    if (!is_inside || !span.is_recording()) return {};
    nb::capsule own(new node{{&span}, outer, PyThreadState_Get()->context},
                    [](void* held) noexcept { delete static_cast<node*>(held); });
    set(own);
    return own;
  }

  /// Before the span's end. `own` must be the span's only reference to its node.
  static void leave(nb::handle own) {
    node& left = node_in(own);
    // A generator's span may be closed by another task, or after the span around it.
    left.is_abandoned = left.context != PyThreadState_Get()->context || !is_entered(own);
    if (!left.is_abandoned) set(std::exchange(left.outer, nb::none()));
    // A task that has inherited it may begin its parts only later.
    if (Py_REFCNT(own.ptr()) > 1) left.span.context();
    left.span.open = nullptr;
  }

 private:
  struct node {
    whole_span span;
    nb::object outer;
    void const* context;  // in which it was entered
    bool is_abandoned = false;
  };

  /// A thread, and how often it has changed its context. Each turn of a task does.
  using place = std::pair<std::uint64_t, std::uint64_t>;
  static place place_of(PyThreadState const& thread) noexcept {
    return {thread.id, thread.context_ver};
  }

  static inline place outside;  // the last that proved to be so

  static node& node_in(nb::handle capsule) noexcept {
    return *static_cast<node*>(nb::borrow<nb::capsule>(capsule).data());
  }

  static PyObject* variable() noexcept {
    static PyObject* const made = PyContextVar_New("tracelet.span", Py_None);
    return made;
  }

  static nb::object get() noexcept {
    PyObject* value = nullptr;
    if (PyContextVar_Get(variable(), nullptr, &value) == 0) return nb::steal(value);
    PyErr_Clear();
    return nb::none();
  }

  static void set(nb::handle value) {
    if (!nb::steal(PyContextVar_Set(variable(), value.ptr())).is_valid()) PyErr_Clear();
  }

  static nb::object innermost() noexcept {
    nb::object found = get();
    while (!found.is_none() && node_in(found).is_abandoned) found = node_in(found).outer;
    return found;
  }

  static bool is_entered(nb::handle own) noexcept {
    nb::object found = get();
    while (!found.is_none() && !found.is(own)) found = node_in(found).outer;
    return !found.is_none();
  }

  static bool has_running_loop() {
    static nb::handle running_loop;
    if (!running_loop.is_valid()) {
      nb::handle const events = PyDict_GetItemString(PyImport_GetModuleDict(), "asyncio.events");
      if (!events.is_valid() || !nb::hasattr(events, "_get_running_loop")) return false;
      running_loop = nb::getattr(events, "_get_running_loop").release();
    }
    return !running_loop().is_none();
  }
};

}  // namespace tracelet::python
