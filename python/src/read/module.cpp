#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <map>

#include "analysis/base/plain_text.hpp"
#include "analysis/import/runs/find_runs.hpp"
#include "analysis/model/selection_text.hpp"
#include "gil.hpp"
#include "read/span_stream.hpp"

namespace tracelet::python {

namespace {

namespace nb = nanobind;

using option_values = std::map<std::string, std::vector<std::string>>;

/// They are the command's options, so that both take the same text.
summary_options parse_options(option_values given) {
  summary_options options;
  options.names = parse_lists(given["--name"], true);
  options.categories = parse_lists(given["--category"], false);
  for (std::string const& text : given["--where"])
    options.where.push_back(parse_argument_value(text));
  window_text window;
  for (std::string const& text : given["--from"]) window.from(text);
  for (std::string const& text : given["--to"]) window.to(text);
  for (std::string const& text : given["--last"]) window.last(text);
  options.window = window.get();
  for (std::string const& text : given["--skip-steps"])
    options.skip_steps = parse_whole_number(text);
  return options;
}

// Paths and keys go as bytes, since they need not be UTF-8.

std::vector<std::string> from_bytes(std::vector<nb::bytes> const& all) {
  std::vector<std::string> texts;
  texts.reserve(all.size());
  for (nb::bytes const& bytes : all) texts.emplace_back(bytes.c_str(), bytes.size());
  return texts;
}

nb::bytes to_bytes(std::string_view text) { return nb::bytes(text.data(), text.size()); }

/// Takes the notes, and lets Ctrl-C stop a reading.
struct python_listener final : note_list {
  void note(std::string_view text) override { note_list::note(printable(text)); }

  std::function<void(std::uint64_t)> progress(std::uint64_t /*size*/) override {
    if (::gettid() != ::getpid()) return {};  // only the main thread handles signals
    using clock = std::chrono::steady_clock;
    return [last = clock::now()](std::uint64_t /*done*/) mutable {
      if (clock::now() - last < std::chrono::milliseconds(100)) return;
      last = clock::now();
      nb::gil_scoped_acquire const held;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    };
  }
};

/// Runs `work` without the GIL, and returns its notes.
trace_notes listening_to(std::invocable<listener&> auto work) {
  python_listener out;
  try {
    without_gil([&] { work(out); });
  } catch (trace_error const& error) {
    throw trace_error(printable(error.what()));
  }
  return std::move(out.all);
}

void raise_trace_error(std::exception_ptr const& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (trace_error const& error) {
    PyErr_SetString(nb::module_::import_("tracelet").attr("TraceError").ptr(), error.what());
  }
}

auto find_traces(std::vector<nb::bytes> const& paths) {
  std::vector<run_files> runs;
  trace_notes notes = listening_to(
      [&runs, given = from_bytes(paths)](listener& out) { runs = runs_at(given, out); });
  std::vector<std::vector<nb::bytes>> found;
  for (run_files const& run : runs) {
    found.emplace_back();
    for (std::string const& path : run.paths()) found.back().push_back(to_bytes(path));
  }
  // While this lives, an archive is not unpacked again for each of its traces.
  nb::capsule held(new std::vector<run_files>(std::move(runs)),
                   [](void* kept) noexcept { delete static_cast<std::vector<run_files>*>(kept); });
  return std::tuple(std::move(found), std::move(notes), std::move(held));
}

class table {
 public:
  explicit table(option_values given) : selection_(parse_options(std::move(given))) {}

  trace_notes add(std::vector<nb::bytes> const& parts,
                  std::optional<std::vector<nb::bytes>> const& keys) {
    std::vector<std::string> const paths = from_bytes(parts);
    run_files run(paths.at(0));
    for (std::string const& path : std::span(paths).subspan(1)) run.add_part(path);
    auto const wanted = keys ? std::optional(from_bytes(*keys)) : std::nullopt;
    return listening_to([&](listener& out) { spool_->add(run, selection_, wanted, out); });
  }

  std::vector<std::pair<nb::bytes, int>> arguments() const {
    std::vector<std::pair<nb::bytes, int>> all;
    for (std::uint32_t at = 0; at < spool_->columns.size(); ++at)
      all.emplace_back(to_bytes(spool_->columns.key(at)),
                       static_cast<int>(spool_->columns.type_at(at)));
    return all;
  }

  bool has_other_arguments() const noexcept { return spool_->columns.has_more(); }

  nb::capsule stream(std::vector<std::pair<nb::bytes, int>> const& columns, bool has_others,
                     bool has_sources) const {
    stream_layout layout{{}, has_others, has_sources};
    for (auto const& [key, type] : columns)
      layout.arguments.push_back({{key.c_str(), key.size()}, static_cast<column_type>(type)});
    auto made = std::make_unique<arrow_stream>();
    span_stream::open(spool_, layout, *made);
    return {made.release(), "arrow_array_stream", [](void* pointer) noexcept {
              std::unique_ptr<arrow_stream> const left(static_cast<arrow_stream*>(pointer));
              if (left->release != nullptr) left->release(left.get());
            }};
  }

 private:
  summary_options selection_;
  std::shared_ptr<flat_spans> spool_ = std::make_shared<flat_spans>();
};

}  // namespace
}  // namespace tracelet::python

NB_MODULE(_read, module) {
  using namespace tracelet::python;
  nb::set_leak_warnings(false);  // a table may outlive the module, at exit
  nb::register_exception_translator(&raise_trace_error);
  module.def("find_traces", &find_traces);
  module.def("widened", [](int a, int b) {
    return static_cast<int>(
        argument_columns::widened(static_cast<column_type>(a), static_cast<column_type>(b)));
  });
  nb::class_<table>(module, "Table")
      .def(nb::init<option_values>())
      .def("add", &table::add, nb::arg(), nb::arg().none())
      .def("arguments", &table::arguments)
      .def("has_other_arguments", &table::has_other_arguments)
      .def("stream", &table::stream);
}
