#pragma once

#include <utility>

#include "record/arguments.hpp"

namespace tracelet::python {

class open_span;

/// A span that may get parts. Its context is taken only if it does.
struct whole_span {
  inline std::uint64_t context() noexcept;

  open_span* open;  // null after its end
  std::uint64_t id = 0;
};

/// What a span begins with, besides its name.
struct span_extras {
  bool empty() const noexcept { return !keywords.is_valid() && outer == nullptr; }

  void add_to(arguments& args) const {
    if (keywords.is_valid()) args.add_all(keywords);
    if (outer != nullptr && !args.has_wholes()) args.put_whole(outer->context());
  }

  nb::handle keywords;          // a dict, or null
  whole_span* outer = nullptr;  // its whole, unless the keywords name others
};

/// What a `tracelet.span` records: a span of its thread, or an async one if it may be suspended.
class open_span {
 public:
  bool is_recording() const noexcept { return on_thread_.block != nullptr || slot_ != nullptr; }

  void begin(nb::handle name, span_extras extras) {
    static std::uint32_t verdict = detail::unjudged;
    utf8 const text(name);
    detail::label const label = detail::make_label(text.view());
    if (!sites::passes(verdict, default_category, label)) return;
    know_thread();
    if (may_be_suspended()) return begin_async(default_category, label, extras);
    if (!extras.empty()) return begin_with(default_category, label, extras);
    static detail::runtime_site* plain = nullptr;
    if (plain == nullptr) plain = sites::of_category(detail::site_kind::span, default_category);
    begin_at(plain, label);
  }

  /// Apart from `begin`, so that only a span with a category pays for the search of its site.
  TRACELET_DETAIL_NOINLINE void begin_in(nb::handle category, nb::handle name, span_extras extras,
                                         bool is_async = false) {
    utf8 const category_text(category), text(name);
    detail::label const label = detail::make_label(text.view());
    detail::runtime_site* const plain =
        sites::of_category(detail::site_kind::span, kept_category(category_text));
    if (plain == nullptr || !sites::passes(*plain, label)) return;
    know_thread();
    if (is_async || may_be_suspended()) return begin_async(plain->key.category, label, extras);
    if (!extras.empty()) return begin_with(plain->key.category, label, extras);
    begin_at(plain, label);
  }

  /// `fill` gets the arguments to add to.
  void annotate(std::invocable<arguments&> auto fill) const {
    arguments args(slot_ != nullptr ? id_schema : "");
    fill(args);
    auto const kind = slot_ != nullptr ? detail::site_kind::async_note : detail::site_kind::note;
    detail::runtime_site const* const site =
        sites::find({kind, 0, {}, {}, args.whole_schema(), {}});
    if (site == nullptr) return;
    if (slot_ != nullptr) {
      writer::append<detail::site_kind::async_note>(site->words.head, nullptr,
                                                    detail::async_id{{slot_->id}}, args);
    } else if (on_thread_.block != nullptr) {
      sites::annotate_at(site, on_thread_, args);
    }
  }

  /// 0 if it was not taken while the span was recording.
  std::uint64_t context() noexcept {
    using notes = detail::context_notes<trace::policies>;
    if (id_ == 0 && slot_ != nullptr) id_ = notes::add(*slot_, writer::id_of(*slot_));
    if (id_ == 0 && on_thread_.block != nullptr) id_ = notes::add(on_thread_);
    return id_;
  }
  void forget_context() noexcept { id_ = 0; }

  /// As C has it. That of an async span is empty.
  tracelet_detail_span handle_on_thread() const noexcept {
    return {reinterpret_cast<std::uintptr_t>(on_thread_.block),
            std::bit_cast<std::uint64_t>(on_thread_.start)};
  }

  void end() noexcept {
    if (on_thread_.block != nullptr)
      writer::end(std::exchange(on_thread_.block, nullptr), on_thread_.start);
    if (slot_ != nullptr)
      access::request<&detail::services::end_async>(std::exchange(slot_, nullptr));
  }

 private:
  static constexpr std::string_view id_schema = detail::async_id::schema.bytes();

  /// Most frames are of plain functions, and need no closer look.
  TRACELET_DETAIL_INLINE static bool may_be_suspended() {
    static PyObject* const entering[] = {PyUnicode_InternFromString("__enter__"),
                                         PyUnicode_InternFromString("enter_context")};
    PyFrameObject* const frame = PyEval_GetFrame();
    if (frame == nullptr) return false;
    PyCodeObject* const code = PyFrame_GetCode(frame);
    bool const is_plain =
        (code->co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR)) == 0 &&
        code->co_name != entering[0] && code->co_name != entering[1];
    Py_DECREF(code);
    return !is_plain &&
           surviving_exit([frame] {
             return support::may_suspend(nb::handle(reinterpret_cast<PyObject*>(frame)));
           }).is(Py_True);
  }

  TRACELET_DETAIL_INLINE void begin_at(detail::runtime_site const* site,
                                       auto const&... values) noexcept {
    if (site != nullptr)
      on_thread_ = writer::append<detail::site_kind::span, detail::span_end_size>(
          site->words.head, nullptr, values...);
  }

  TRACELET_DETAIL_NOINLINE void begin_with(std::string_view category, detail::label const& name,
                                           span_extras extras) {
    arguments args(detail::label::schema.view());
    extras.add_to(args);
    begin_at(sites::of_category(detail::site_kind::span, category, args.whole_schema()), name,
             args);
  }

  TRACELET_DETAIL_NOINLINE void begin_async(std::string_view category, detail::label const& name,
                                            span_extras extras) {
    arguments args(id_schema);
    extras.add_to(args);
    std::string_view const text = name.text.view();
    detail::runtime_site const* const site = sites::find({detail::site_kind::async_begin,
                                                          0,
                                                          text.substr(0, text.find('\0')),
                                                          category,
                                                          args.whole_schema(),
                                                          {}});
    if (site != nullptr) slot_ = writer::begin_async(site->words.head, args);
  }

  detail::claimed on_thread_{};
  detail::async_slot* slot_ = nullptr;
  std::uint64_t id_ = 0;
};

std::uint64_t whole_span::context() noexcept { return open != nullptr ? id = open->context() : id; }

}  // namespace tracelet::python
