#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/variant.h>
#include <memory>
#include <optional>
#include <variant>

#include "record/async_span.hpp"
#include "record/collections.hpp"
#include "record/other_traces.hpp"
#include "record/span_type.hpp"

namespace tracelet::python {

namespace {

/// `verdict` is the category's.
void record_instant(std::uint32_t& verdict, std::string_view category, nb::handle name,
                    nb::handle keywords) {
  utf8 const text(name);
  detail::label const label = detail::make_label(text.view());
  if (!sites::passes(verdict, category, label)) return;
  know_thread();
  arguments args(detail::label::schema.view());
  args.add_all(keywords);
  if (auto const* site =
          sites::of_category(detail::site_kind::instant, category, args.whole_schema()))
    writer::append<detail::site_kind::instant>(site->words.head, nullptr, label, args);
}

/// Takes the category out of a call's own dict, if it has one.
nb::object take_category(nb::kwargs const& keywords) {
  for (auto const item : keywords) {
    if (!is_category(item.first, item.second)) continue;
    nb::object category = nb::borrow(item.second);
    nb::del(keywords[item.first]);
    return category;
  }
  return {};
}

/// A site that holds a category's verdict. Null if nothing can be recorded.
detail::runtime_site* site_of(nb::handle category) {
  return sites::of_category(detail::site_kind::instant, kept_category(utf8(category)));
}

void instant(nb::str const& name, nb::kwargs const& keywords) {
  static std::uint32_t verdict = detail::unjudged;
  if (!sites::may_pass()) return;
  nb::object const category = take_category(keywords);
  if (!category.is_valid()) return record_instant(verdict, default_category, name, keywords);
  if (detail::runtime_site* const site = site_of(category))
    record_instant(site->words.verdict, site->key.category, name, keywords);
}

std::unique_ptr<async_span> begin(nb::str const& name, nb::kwargs const& keywords) {
  auto span = std::make_unique<async_span>();
  if (sites::may_pass()) span->begin(take_category(keywords), name, keywords);
  return span;
}

/// For a lock's holder. 0 while nothing can be recorded.
std::uint32_t thread_id() {
  if (!sites::may_pass()) return 0;
  std::uint32_t const id = access::block()->tid;
  return id != 0 || !trace::recording() ? id : trace::thread_id();
}

void counter(nb::str const& name, double value, nb::str const& category) {
  if (!sites::may_pass()) return;
  know_thread();
  detail::c_calls<trace>::counter(utf8(category).view().data(), utf8(name).view().data(), value);
}

std::optional<dtype> type_of(nb::dlpack::dtype given) {
  using code = nb::dlpack::dtype_code;
  constexpr code codes[] = {code::Float, code::Float, code::Float, code::Bfloat, code::Int,
                            code::Int,   code::Int,   code::Int,   code::UInt,   code::UInt,
                            code::UInt,  code::UInt,  code::Bool};  // in the order of `dtype`
  for (std::size_t at = 0; at < std::size(codes) && given.lanes == 1; ++at) {
    auto const type = static_cast<dtype>(at);
    if (given.code == static_cast<std::uint8_t>(codes[at]) &&
        given.bits == 8 * detail::facts_of(type).size)
      return type;
  }
  return std::nullopt;
}

/// One that the CPU cannot read, or of an unknown type, is logged by its shape.
tensor view_of(nb::ndarray<nb::ro> const& array) {
  std::optional<dtype> const type = type_of(array.dtype());
  int const device = array.device_type();
  bool const is_readable =
      type && (device == nb::device::cpu::value || device == nb::device::cuda_host::value ||
               device == nb::device::rocm_host::value);
  return {is_readable ? array.data() : nullptr, type.value_or(dtype::u8),
          std::span(array.shape_ptr(), array.ndim()),
          std::span(array.stride_ptr(), array.stride_ptr() != nullptr ? array.ndim() : 0)};
}

void log_tensor(nb::str const& name, nb::handle source, nb::str const& category) {
  utf8 const text(name);
  detail::runtime_site* const site = site_of(category);
  if (site == nullptr || !sites::passes(*site, detail::make_label(text.view()))) return;
  know_thread();
  nb::ndarray<nb::ro> array;
  if (!nb::try_cast(source, array))
    throw nb::type_error("tensor() takes an array that has the buffer protocol or DLPack");
  tensor const view = view_of(array);
  detail::c_calls<trace>::tensor_moment(site->key.category.data(), text.view().data(),
                                        [&] { return view; });
}

void require_setting(status const& result) {
  if (!result) throw nb::value_error(result.message().c_str());
}

/// Other threads go on while it writes. Returns the file's path, which may be empty.
nb::bytes write_with(std::invocable auto write) {
  status result;
  without_gil([&] { result = write(); });
  std::string const path = result.path(), message = result.message();
  if (result) return nb::bytes(path.data(), path.size());
  nb::object const text =
      nb::steal(PyUnicode_DecodeFSDefaultAndSize(message.data(), std::ssize(message)));
  PyErr_SetObject(PyExc_OSError, nb::make_tuple(result.code(), text).ptr());
  throw nb::python_error();
}

std::string_view bytes_of(nb::bytes const& bytes) { return {bytes.c_str(), bytes.size()}; }

/// Python loads each module with RTLD_LOCAL. GCC's unique symbols are shared even so, but Clang's
/// are not.
void share_trace() {
  Dl_info own{};
  if (::dladdr(reinterpret_cast<void*>(&share_trace), &own) != 0)
    ::dlopen(own.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

void add_events(nb::module_& module) {
  auto const category = nb::arg("category") = default_category;
  module.attr("span") = span_object::make_type();
  nb::class_<async_span>(module, "AsyncSpan", "A span that any thread or task may end.")
      .def("end", &async_span::end, "Ends the span, unless it has ended.")
      .def("annotate", &async_span::annotate, "Adds arguments to the open span.")
      .def("context", &async_span::context, "What other spans give as `part_of`.");
  module.def("begin", &begin, nb::arg(), nb::arg("args"), "Begins an async span.");
  module.def("instant", &instant, nb::arg(), nb::arg("args"), "Records a moment.");
  module.def("counter", &counter, nb::arg("name"), nb::arg("value"), nb::kw_only(), category,
             "Records a number over time.");
  module.def("tensor", &log_tensor, nb::arg("name"), nb::arg("array"), nb::kw_only(), category,
             "Logs an array, in the detail that TRACELET_TENSORS asks for.");
  module.def(
      "step",
      [] {
        if (sites::may_pass()) know_thread();
        without_gil([] { trace::step(); });  // it may write a window
      },
      "Ends a step: moves the schedule on, and marks the next step in the trace.");
}

void add_steering(nb::module_& module) {
  module.def(
      "recording", [] { return trace::recording(); }, "Whether the switch is on.");
  module.def(
      "start", [] { trace::start(); }, "Switches recording on.");
  module.def(
      "stop", [] { trace::stop(); }, "Switches recording off.");
  module.def(
      "set_filter", [](std::string_view text) { require_setting(trace::set_filter(text)); },
      nb::arg("patterns"), "As TRACELET_FILTER.");
  module.def(
      "set_schedule", [](std::string_view text) { require_setting(trace::set_schedule(text)); },
      nb::arg("schedule"), "As TRACELET_SCHEDULE.");
  module.def(
      "set_metadata",
      [](std::string_view key, std::variant<bool, std::int64_t, double, std::string_view> value) {
        std::visit([key](auto content) { trace::set_metadata(key, content); }, value);
      },
      nb::arg("key"), nb::arg("value"), "Stores a fact about the run in the trace.");
  module.def("set_output", [](nb::bytes const& pattern) { trace::set_output(bytes_of(pattern)); });
  module.def("dump", [](nb::bytes const& path) {
    return write_with([text = bytes_of(path)] { return trace::dump(text); });
  });
  module.def(
      "clear", [] { without_gil([] { trace::clear(); }); },
      "Forgets the finished events, and frees their room.");
  module.def("shutdown", [] { return write_with([] { return trace::shutdown(); }); });
}

/// For tracelet/_support.py.
void add_internals(nb::module_& module) {
  module.def("connect", [](nb::object may_suspend, nb::object decorate, nb::object begin_thread) {
    support::may_suspend = may_suspend.release();
    support::decorate = decorate.release();
    support::begin_thread = begin_thread.release();
  });
  module.def("after_fork", [] {
    has_thread_begun = false;
    collections::after_fork();
  });
  module.def("on_collection", &collections::on_phase);
  module.def("thread_id", &thread_id);
  module.def("name_thread",
             [](nb::str const& name) { TRACELET_THREAD_NAME(trace, utf8(name).view()); });
  module.def("name_other_thread", [](std::uint32_t id, nb::str const& name) {
    access::request<&detail::services::name_other_thread>(id, utf8(name).view());
  });
  module.def("become_worker", [](std::uint32_t parent_pid) {
    access::request<&detail::services::name_files_as_child>(parent_pid);
    detail::say_failure("a worker that is terminated will lose its trace: ",
                        trace::handle_signals());
  });
  module.def("say_other_traces", [] {
    for (std::string const& path : libraries_with_other_traces(&access::gate())) {
      detail::say({path,
                   " records into a trace of its own. To share Python's, it must use tracer<> of "
                   "tracelet " TRACELET_VERSION
                   ", without TRACELET_STRIP_MESSAGES or TRACELET_PORTABLE"});
    }
  });
}

}  // namespace
}  // namespace tracelet::python

NB_MODULE(_record, module) {
  using namespace tracelet::python;
  share_trace();
  nb::set_leak_warnings(false);  // a daemon thread may hold a span to the end
  module.attr("version") = TRACELET_VERSION;
  add_events(module);
  add_steering(module);
  add_internals(module);
}
