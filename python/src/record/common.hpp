#pragma once

#include <nanobind/nanobind.h>
#include <string_view>
#include <tracelet/tracelet.hpp>
#include "gil.hpp"

namespace tracelet::python {

namespace nb = nanobind;

/// The default tracer, so that C++ extensions share its trace.
using trace = tracer<>;
using access = trace::source::trace;
using sites = detail::runtime_sites<trace::policies>;
using writer = detail::recorder<trace::policies>;

inline constexpr std::string_view default_category = "python";

/// The functions of tracelet/_support.py. They last as long as the interpreter.
struct support {
  static inline nb::handle may_suspend, decorate, begin_thread;
};

inline thread_local bool has_thread_begun = false;

/// Before each event.
inline void know_thread() {
  if (has_thread_begun) return;
  has_thread_begun = true;  // already, since the callback may come back here
  has_thread_begun = surviving_exit([] { return support::begin_thread(); }).is(Py_True);
}

/// A `str` as UTF-8, for as long as it and this object live.
class utf8 {
 public:
  TRACELET_DETAIL_INLINE explicit utf8(nb::handle text) {
    if (PyUnicode_IS_COMPACT_ASCII(text.ptr())) [[likely]] {
      view_ = {static_cast<char const*>(PyUnicode_DATA(text.ptr())),
               static_cast<std::size_t>(PyUnicode_GET_LENGTH(text.ptr()))};
    } else {
      encode(text);
    }
  }

  std::string_view view() const noexcept { return view_; }

 private:
  TRACELET_DETAIL_NOINLINE void encode(nb::handle text) {
    Py_ssize_t size = 0;
    char const* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
    if (bytes == nullptr) [[unlikely]] {  // it has a lone surrogate, as a file's name may
      PyErr_Clear();
      escaped_ = text.attr("encode")("utf-8", "backslashreplace");
      bytes = PyBytes_AsString(escaped_.ptr());
      size = PyBytes_Size(escaped_.ptr());
    }
    view_ = {bytes, static_cast<std::size_t>(size)};
  }

  std::string_view view_;
  nb::object escaped_;
};

/// Whether a keyword argument is the event's category. One that is no text stays an argument.
inline bool is_category(nb::handle key, nb::handle value) noexcept {
  return PyUnicode_Check(value.ptr()) &&
         PyUnicode_CompareWithASCIIString(key.ptr(), "category") == 0;
}

/// The part of a category that a site can hold.
inline std::string_view kept_category(utf8 const& given) noexcept {
  return sites::short_text(given.view().substr(0, given.view().find('\0')));
}

}  // namespace tracelet::python
