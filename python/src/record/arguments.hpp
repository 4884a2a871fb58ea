#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "record/common.hpp"

namespace tracelet::python {

/// Keyword arguments as one value of a record, with the schema that its site needs.
class arguments {
 public:
  static constexpr detail::fixed_string schema = "";

  /// `before` is the schema of what the record has ahead of these.
  explicit arguments(std::string_view before) noexcept
      : schema_size_(before.copy(schema_, before.size())) {}

  void add_all(nb::handle keywords) {
    for (auto const item : nb::borrow<nb::dict>(keywords))
      surviving_exit([&] { add(utf8(item.first).view(), item.second); });
  }

  void add(std::string_view key, nb::handle value) {
    PyObject* const object = value.ptr();
    if (key == "part_of" && put_wholes(value)) return;
    if (value.is_none()) return put_value(key, detail::text_value());
    if (PyBool_Check(object)) return put_value(key, detail::capture(object == Py_True));
    if (PyUnicode_Check(object)) return put_text(key, value);
    if (PyFloat_Check(object)) return put_value(key, detail::capture(PyFloat_AsDouble(object)));
    if (std::int64_t whole = 0; to_number(object, whole))
      return put_value(key, detail::capture(whole));
    if (double real = 0; !PyLong_Check(object) && to_number(object, real))
      return put_value(key, detail::capture(real));
    bool const is_list = PyTuple_Check(object) || PyList_Check(object);
    if (is_list && (put_numbers<std::int64_t>(key, value) || put_numbers<double>(key, value)))
      return;
    nb::object const text = nb::steal(PyObject_Str(object));
    if (text.is_valid()) return put_text(key, text);
    forgive();
    put_value(key, detail::capture(Py_TYPE(object)->tp_name));
  }

  template <detail::value Value>
  void put_value(std::string_view key, Value const& value) noexcept {
    key = sites::short_text(key.substr(0, key.find('\0')));
    constexpr std::size_t spare = 32;  // for "tracelet.cut"
    if (schema_size_ + key.size() + spare > sizeof schema_ - spare ||
        size_ + value.size() > sizeof bytes_ - spare) {
      if (!std::exchange(is_cut_, true)) append("tracelet.cut", detail::capture(true));
    } else {
      append(key, value);
    }
  }

  void put_whole(std::uint64_t id) noexcept {
    if (id != 0) put_value(detail::part_of_key.view(), part_of(span_context{id}).content);
  }

  /// Whether `part_of` was given.
  bool has_wholes() const noexcept { return has_wholes_; }

  std::string_view whole_schema() const noexcept { return {schema_, schema_size_}; }
  std::size_t size() const noexcept { return size_; }
  std::byte* put(std::byte* at) const noexcept {
    std::memcpy(at, bytes_, size_);
    return at + size_;
  }

 private:
  /// An argument's failure is not the program's, but Ctrl-C must get through.
  static void forgive() {
    if (PyErr_ExceptionMatches(PyExc_Exception) == 0) throw nb::python_error();
    PyErr_Clear();
  }

  /// An array or a tensor may convert too, but is no number.
  template <class Number>
  static bool to_number(PyObject* object, Number& number) {
    if (PyNumber_Check(object) == 0 || PySequence_Check(object) != 0) return false;
    if constexpr (std::is_integral_v<Number>) {
      if (PyIndex_Check(object) == 0) return false;
      number = PyLong_AsLongLong(object);
    } else {
      number = PyFloat_AsDouble(object);
    }
    if (PyErr_Occurred() == nullptr) return true;
    forgive();
    return false;
  }

  template <class Number>
  bool put_numbers(std::string_view key, nb::handle list) {
    Number numbers[detail::range_limit + 1];  // one more, so that a cut is marked
    std::size_t count = 0;
    for (nb::handle const item : list) {
      if (count == std::size(numbers)) break;
      if (!to_number(item.ptr(), numbers[count++])) return false;
    }
    put_value(key, detail::capture(std::span(numbers, count)));
    return true;
  }

  /// False if the value is neither a context nor an iterable of those.
  bool put_wholes(nb::handle value) {
    if (value.is_none()) return true;
    span_context wholes[detail::wholes_limit + 1];  // one more, so that a cut is marked
    if (to_context(value, wholes[0])) {
      put_whole(wholes[0].id);
      return has_wholes_ = true;
    }
    if (PyUnicode_Check(value.ptr()) || PyBytes_Check(value.ptr())) return false;
    nb::object const all = nb::steal(PySequence_Tuple(value.ptr()));
    if (!all.is_valid()) return forgive(), false;
    std::size_t count = 0;
    for (nb::handle const item : nb::borrow<nb::tuple>(all)) {
      if (count == std::size(wholes)) break;
      if (!item.is_none() && !to_context(item, wholes[count++])) return false;
    }
    if (count != 0)
      put_value(detail::part_of_key.view(), part_of(std::span(wholes, count)).content);
    return has_wholes_ = true;
  }

  static bool to_context(nb::handle value, span_context& context) {
    std::int64_t id = 0;
    if (PyBool_Check(value.ptr()) || !to_number(value.ptr(), id) || id < 0) return false;
    context.id = static_cast<std::uint64_t>(id);
    return true;
  }

  void put_text(std::string_view key, nb::handle text) {
    put_value(key, detail::capture(utf8(text).view()));
  }

  template <detail::value Value>
  void append(std::string_view key, Value const& value) noexcept {
    for (std::string_view const part :
         {std::string_view(":"), key, detail::null_character, Value::schema.view()})
      schema_size_ += part.copy(schema_ + schema_size_, part.size());
    size_ = static_cast<std::size_t>(value.put(bytes_ + size_) - bytes_);
  }

  char schema_[2048];
  std::byte bytes_[16 * 1024];
  std::size_t schema_size_, size_ = 0;
  bool is_cut_ = false, has_wholes_ = false;
};

}  // namespace tracelet::python
