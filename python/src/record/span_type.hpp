#pragma once

#include <new>

#include "record/task_spans.hpp"

namespace tracelet::python {

/// `tracelet.span`. It is written on CPython's own calls, since nanobind's dispatch, three times a
/// span, would cost more than all the rest.
class span_object {
 public:
  static nb::object make_type() {
    auto const function = [](auto* pointer) {
      return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(pointer));
    };
    static PyMethodDef methods[] = {
        {"__enter__", function(&enter), METH_NOARGS, nullptr},
        {"__exit__", function(&exit), METH_FASTCALL, nullptr},
        {"annotate", function(&annotate), METH_VARARGS | METH_KEYWORDS,
         "Adds arguments to the open span."},
        {"context", function(&context), METH_NOARGS, "What other spans give as `part_of`."},
        {"_copy", function(&copy), METH_NOARGS, nullptr},
        {}};
    PyType_Slot slots[] = {
        {Py_tp_doc,
         const_cast<char*>("span(name, category='python', part_of=None, usage=False, **args): "
                           "a context manager and a decorator.")},
        {Py_tp_methods, static_cast<void*>(methods)},
        {Py_tp_new, reinterpret_cast<void*>(&construct_slowly)},
        {Py_tp_call, reinterpret_cast<void*>(&decorate)},
        {Py_tp_traverse, reinterpret_cast<void*>(&traverse)},
        {Py_tp_dealloc, reinterpret_cast<void*>(&destroy)},
        {}};
    PyType_Spec spec{"tracelet.span", sizeof(span_object), 0,
                     Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE, slots};
    nb::object type = nb::steal(PyType_FromSpec(&spec));
    if (!type.is_valid()) throw nb::python_error();
    reinterpret_cast<PyTypeObject*>(type.ptr())->tp_vectorcall = &construct;
    return type;
  }

 private:
  using c_events = detail::c_events<trace::policies>;

  /// CPython takes an exception as a null result.
  TRACELET_DETAIL_INLINE static PyObject* guarded(auto const& work) noexcept {
    try {
      return surviving_exit(work).release().ptr();
    } catch (nb::python_error& error) {
      error.restore();
    } catch (std::exception const& error) {
      PyErr_SetString(PyExc_RuntimeError, error.what());
    }
    return nullptr;
  }

  PyObject* as_object() noexcept { return &head_; }

  static PyObject* make(PyTypeObject* type, PyObject* name, PyObject* category, nb::object keywords,
                        bool has_usage) noexcept {
    span_object* const made = PyObject_GC_New(span_object, type);
    if (made == nullptr) return nullptr;
    made->name_ = Py_NewRef(name);
    made->category_ = Py_XNewRef(category);
    made->keywords_ = keywords.release().ptr();
    made->task_node_ = nullptr;
    made->is_entered_ = made->is_special_ = false;
    made->has_usage_ = has_usage;
    new (&made->span_) open_span;
    if (made->keywords_ != nullptr) PyObject_GC_Track(made);  // only those can form a cycle
    return made->as_object();
  }

  static PyObject* construct(PyObject* type, PyObject* const* args, std::size_t count,
                             PyObject* keys) noexcept {
    auto* const own_type = reinterpret_cast<PyTypeObject*>(type);
    Py_ssize_t const positional = PyVectorcall_NARGS(count);
    if (positional == 1 && keys == nullptr && PyUnicode_Check(args[0]))
      return make(own_type, args[0], nullptr, {}, false);
    return guarded([&]() -> nb::object {
      nb::dict keywords;
      PyObject* category = nullptr;
      bool has_usage = false;
      for (Py_ssize_t at = 0; keys != nullptr && at < PyTuple_GET_SIZE(keys); ++at) {
        nb::handle const key = PyTuple_GET_ITEM(keys, at), value = args[positional + at];
        if (is_category(key, value)) {
          category = value.ptr();
        } else if (PyBool_Check(value.ptr()) &&
                   PyUnicode_CompareWithASCIIString(key.ptr(), "usage") == 0) {
          has_usage = value.is(Py_True);
        } else {
          keywords[key] = value;
        }
      }
      nb::object const name = positional == 1   ? nb::borrow(args[0])
                              : positional == 0 ? keywords.attr("pop")("name", nb::none())
                                                : nb::none();
      if (PyUnicode_Check(name.ptr())) {
        if (PyDict_GET_SIZE(keywords.ptr()) == 0) keywords.reset();
        return nb::steal(make(own_type, name.ptr(), category, std::move(keywords), has_usage));
      }
      if (PyCallable_Check(name.ptr()) != 0) {
        if (category != nullptr) keywords["category"] = nb::handle(category);
        if (has_usage) keywords["usage"] = true;
        nb::str const kind(Py_TYPE(name.ptr())->tp_name);
        return nb::handle(type)(nb::getattr(name, "__qualname__", kind), **keywords)(name);
      }
      PyErr_SetString(PyExc_TypeError,
                      "span() takes a name, which is a str, and then keyword arguments");
      return {};
    });
  }

  static PyObject* construct_slowly(PyObject* type, PyObject* args, PyObject* keywords) noexcept {
    return PyObject_Call(type, args, keywords);
  }

  static PyObject* copy(span_object* self, PyObject* /*none*/) noexcept {
    return make(Py_TYPE(self->as_object()), self->name_, self->category_,
                nb::borrow(self->keywords_), self->has_usage_);
  }

  static PyObject* decorate(span_object* self, PyObject* args, PyObject* /*keywords*/) noexcept {
    return guarded(
        [&] { return support::decorate(nb::handle(self->as_object()), *nb::handle(args)); });
  }

  TRACELET_DETAIL_INLINE void begin_within(whole_span* outer) {
    if (category_ != nullptr) return span_.begin_in(category_, name_, {keywords_, outer});
    span_.begin(name_, {keywords_, outer});
  }

  TRACELET_DETAIL_INLINE void begin() {
    if (has_usage_ || task_spans::may_be_inside()) [[unlikely]] {
      return begin_special();
    }
    begin_within(nullptr);
  }

  TRACELET_DETAIL_NOINLINE void begin_special() {
    task_node_ = task_spans::enter(span_, [this](whole_span* outer) { begin_within(outer); })
                     .release()
                     .ptr();
    is_special_ = true;
    if (has_usage_) usage_ = c_events::usage_begin(span_.handle_on_thread());
  }

  TRACELET_DETAIL_INLINE void end() noexcept {
    if (is_special_) [[unlikely]] {
      end_special();
    }
    span_.end();
  }

  TRACELET_DETAIL_NOINLINE void end_special() noexcept {
    is_special_ = false;
    if (has_usage_) c_events::usage_end(usage_);
    if (task_node_ != nullptr)
      surviving_exit([this] { task_spans::leave(nb::steal(std::exchange(task_node_, nullptr))); });
  }

  static PyObject* enter(span_object* self, PyObject* /*none*/) noexcept {
    if (self->is_entered_) {
      PyErr_SetString(PyExc_RuntimeError, "this span is open already; make one for each `with`");
      return nullptr;
    }
    return guarded([self] {
      self->span_.forget_context();
      if (sites::may_pass()) self->begin();
      self->is_entered_ = true;
      return nb::borrow(self->as_object());
    });
  }

  static PyObject* exit(span_object* self, PyObject* const* args, Py_ssize_t count) noexcept {
    // GeneratorExit is how a generator is closed, and no failure.
    if (count != 0 && PyType_Check(args[0]) && args[0] != PyExc_GeneratorExit &&
        self->span_.is_recording())
      self->name_exception(reinterpret_cast<PyTypeObject*>(args[0])->tp_name);
    self->end();
    self->is_entered_ = false;
    Py_RETURN_NONE;
  }

  TRACELET_DETAIL_NOINLINE void name_exception(char const* name) const noexcept {
    span_.annotate([name](arguments& args) { args.put_value("exception", detail::capture(name)); });
  }

  static PyObject* annotate(span_object* self, PyObject* args, PyObject* keywords) noexcept {
    if (PyArg_ParseTuple(args, ":annotate") == 0) return nullptr;
    return guarded([&] {
      if (keywords != nullptr && self->span_.is_recording())
        self->span_.annotate([&](arguments& all) { all.add_all(keywords); });
      return nb::none();
    });
  }

  static PyObject* context(span_object* self, PyObject* /*none*/) noexcept {
    return PyLong_FromUnsignedLongLong(self->span_.context());
  }

  static int traverse(span_object* self, visitproc visit, void* arg) noexcept {
    Py_VISIT(Py_TYPE(self->as_object()));
    Py_VISIT(self->keywords_);
    return 0;
  }

  static void destroy(span_object* self) noexcept {
    PyTypeObject* const type = Py_TYPE(self->as_object());
    PyObject_GC_UnTrack(self);
    self->end();
    Py_DECREF(self->name_);
    Py_XDECREF(self->category_);
    surviving_exit([self] { Py_XDECREF(self->keywords_); });
    PyObject_GC_Del(self);
    Py_DECREF(type);
  }

  PyObject head_;
  PyObject* name_;
  PyObject *category_, *keywords_;  // a str and a dict, or null
  open_span span_;
  PyObject* task_node_;  // while it is open in a task
  bool is_entered_, has_usage_;
  bool is_special_;  // it has usage, or may be in a task
  tracelet_detail_usage usage_;
};

}  // namespace tracelet::python
