// What NVTX loads if NVTX_INJECTION64_PATH names this library: its calls, as events of `tracer<>`.

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

#include <bit>
#include <tracelet/tracelet.hpp>

#include "open_ranges.hpp"
#include "registry.hpp"
#include "wide_text.hpp"

// Older headers lack the payload extension, or have a draft of it.
#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#endif
#ifdef NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME
#include "payload_schemas.hpp"
#endif

namespace tracelet::nvtx {
namespace {

using trace = tracer<>;
using events = detail::c_events<trace::policies>;
using sites = detail::runtime_sites<trace::policies>;
using access = trace::source::trace;
using hooks::registry;
using attributes = nvtxEventAttributes_t;

struct category_name {
  char const* text;
  std::uint32_t number;
};

/// Its name is the category of its events.
struct domain {
  char const* text;
  std::atomic<detail::runtime_site*> site = nullptr;
  registry<category_name> categories = {};
};

/// For a thread that has not used the tracer yet.
struct thread_name {
  char const* text;
  std::atomic<std::uint32_t> id;
};

struct thread_state {
  bool has_begun = false;
  range_stack pushed;
};

constinit domain default_domain{"nvtx"};
constinit registry<domain> domains;
constinit registry<thread_name> thread_names;
constinit range_table started;
constinit thread_local thread_state own;

domain& domain_of(nvtxDomainHandle_t handle) noexcept {
  return handle != nullptr ? *reinterpret_cast<domain*>(handle) : default_domain;
}

TRACELET_DETAIL_NOINLINE void begin_thread() noexcept {
  own.has_begun = true;
  std::uint32_t const self = detail::platform::thread_id();
  thread_name* const given =
      thread_names.find([self](thread_name const& t) { return t.id == self; });
  if (given == nullptr) return;
  given->id = 0;  // the system may use the id again
  TRACELET_THREAD_NAME(trace, given->text);
}

TRACELET_DETAIL_INLINE thread_state& this_thread() noexcept {
  thread_state* thread = &own;
  asm("" : "+r"(thread));  // or the compiler asks the dynamic linker for it again at each use
  if (!thread->has_begun) [[unlikely]]
    begin_thread();
  return *thread;
}

// An event is given by attributes, by text, or by wide text. Each of these takes the first two.

/// Calls `use` with the message as text, or as an interned name.
TRACELET_DETAIL_INLINE auto with_message(char const* text, auto const& use) noexcept {
  return use(text);
}
TRACELET_DETAIL_INLINE auto with_message(attributes const* event, auto const& use) noexcept {
  switch (event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII: return use(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE: return use(narrowed(event->message.unicode).c_str());
    case NVTX_MESSAGE_TYPE_REGISTERED: return use(std::bit_cast<name>(event->message.registered));
    default: return use(static_cast<char const*>(""));
  }
}

void with_payload(char const* /*text*/, auto const& /*use*/) noexcept {}
TRACELET_DETAIL_INLINE void with_payload(attributes const* event, auto const& use) noexcept {
  switch (event != nullptr ? event->payloadType : NVTX_PAYLOAD_UNKNOWN) {
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64: return use(event->payload.ullValue);
    case NVTX_PAYLOAD_TYPE_INT64: return use(event->payload.llValue);
    case NVTX_PAYLOAD_TYPE_DOUBLE: return use(event->payload.dValue);
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32: return use(event->payload.uiValue);
    case NVTX_PAYLOAD_TYPE_INT32: return use(event->payload.iValue);
    case NVTX_PAYLOAD_TYPE_FLOAT: return use(event->payload.fValue);
    default: return;
  }
}

/// Calls `use` with the category's name, or else its number, if there is one.
void with_category(domain const& /*in*/, char const* /*text*/, auto const& /*use*/) noexcept {}
TRACELET_DETAIL_INLINE void with_category(domain const& in, attributes const* event,
                                          auto const& use) noexcept {
  if (event == nullptr || event->category == 0) return;
  category_name const* const named =
      in.categories.find([&](category_name const& c) { return c.number == event->category; });
  named != nullptr ? use(std::string_view(named->text))
                   : use(std::string_view(detail::decimal(event->category)));
}

char const* c_text(char const* text) noexcept { return text; }
char const* c_text(name text) noexcept { return std::string_view(text).data(); }

/// `add` takes a key and a value.
TRACELET_DETAIL_INLINE void add_details(domain const& in, auto event, auto const& add) noexcept {
  with_payload(event, [&](auto number) { add("payload", detail::capture(number)); });
  with_category(in, event, [&](std::string_view text) { add("category", detail::capture(text)); });
}

template <class Event>
void mark(nvtxDomainHandle_t handle, Event event) noexcept {
  if (!sites::may_pass()) return;
  this_thread();
  domain const& in = domain_of(handle);
  auto const record = [&](auto const&... payload) {
    auto const put = [&](auto const&... args) {
      with_message(event, [&](auto text) {
        events::moment<detail::site_kind::instant>(in.text, c_text(text), args...);
      });
    };
    bool has_category = false;
    with_category(in, event, [&](std::string_view text) {
      has_category = true, put(payload..., arg<"category">(text));
    });
    if (!has_category) put(payload...);
  };
  bool has_payload = false;
  with_payload(event, [&](auto number) { has_payload = true, record(arg<"payload">(number)); });
  if (!has_payload) record();
}

template <class Event>
TRACELET_DETAIL_INLINE int push(nvtxDomainHandle_t handle, Event event) noexcept {
  domain& in = domain_of(handle);
  range_stack::range* const range = this_thread().pushed.push(&in);
  if (!sites::may_pass()) return range != nullptr ? range->level : -1;
  if (range == nullptr) return trace::report_dropped(1), -1;
  detail::runtime_site* site = in.site.load(std::memory_order_acquire);
  if (site == nullptr) [[unlikely]] {
    site = sites::of_category(detail::site_kind::span, in.text);
    if (site == nullptr) return range->level;
    in.site.store(site, std::memory_order_release);
  }
  with_message(
      event, [&](auto text) __attribute__((always_inline)) {
        range->begun = sites::begin(*site, detail::make_label_in<access>(text));
      });
  if (range->begun.block != nullptr)
    add_details(in, event, [&](char const* key, auto const& value) {
      sites::annotate(range->begun, key, value);
    });
  return range->level;
}

TRACELET_DETAIL_INLINE int pop(nvtxDomainHandle_t handle) noexcept {
  range_stack::range const ended = this_thread().pushed.pop(&domain_of(handle));
  if (ended.begun.block != nullptr)
    detail::recorder<trace::policies>::end(ended.begun.block, ended.begun.start);
  return ended.level;
}

template <class Event>
nvtxRangeId_t start(nvtxDomainHandle_t handle, Event event) noexcept {
  if (!sites::may_pass()) return 0;
  this_thread();
  std::uint64_t const id = started.reserve();
  if (id == 0) return trace::report_dropped(1), 0;
  domain const& in = domain_of(handle);
  span const begun =
      with_message(event, [&](auto text) { return events::async(in.text, c_text(text)); });
  add_details(in, event,
              [&](char const* key, auto const& value) { events::annotate(begun, key, value); });
  started.fill(id, begun);
  return id;
}

void end(nvtxDomainHandle_t /*handle*/, nvtxRangeId_t id) noexcept {
  events::end(started.take(id));
}

void name_category(nvtxDomainHandle_t handle, std::uint32_t number, char const* text) noexcept {
  registry<category_name>& names = domain_of(handle).categories;
  category_name const* const known =
      names.find([number](category_name const& c) { return c.number == number; });
  if (known == nullptr || known->text != detail::as_text(text)) names.add(text, number);
}

void name_thread(std::uint32_t id, char const* text) noexcept {
  // Many programs give the low bits of `pthread_self`, though NVTX asks for the system's id.
  if (id == detail::platform::thread_id() || id == static_cast<std::uint32_t>(::pthread_self())) {
    this_thread();
    TRACELET_THREAD_NAME(trace, text);
  } else if (!access::request<&detail::services::name_other_thread>(id, detail::as_text(text))) {
    thread_names.add(text, id);
  }
}

nvtxStringHandle_t register_string(nvtxDomainHandle_t /*handle*/, char const* text) noexcept {
  return std::bit_cast<nvtxStringHandle_t>(trace::intern(text));
}

/// Each module of a program makes its own, and those of one name are one.
nvtxDomainHandle_t create_domain(char const* text) noexcept {
  domain* const known =
      domains.find([text](domain const& d) { return d.text == detail::as_text(text); });
  return reinterpret_cast<nvtxDomainHandle_t>(known != nullptr ? known : domains.add(text));
}

/// One module's table of NVTX's functions. NVTX turns those that stay empty into no calls.
class function_table {
 public:
  function_table(NvtxExportTableCallbacks const& callbacks, NvtxCallbackModule module) noexcept {
    if (callbacks.GetModuleFunctionTable(module, &entries_, &last_) == 0) last_ = 0;
  }

  void set(unsigned id, auto function) const noexcept {
    if (id <= last_ && entries_[id] != nullptr)
      *entries_[id] = reinterpret_cast<NvtxFunctionPointer>(+function);
  }

 private:
  NvtxFunctionTable entries_ = nullptr;
  unsigned last_ = 0;
};

using text = char const*;
using wide = wchar_t const*;

void set_plain_calls(function_table const& table) noexcept {
  table.set(NVTX_CBID_CORE_MarkEx, [](attributes const* event) { mark(nullptr, event); });
  table.set(NVTX_CBID_CORE_MarkA, [](text t) { mark(nullptr, t); });
  table.set(NVTX_CBID_CORE_MarkW, [](wide t) { mark(nullptr, narrowed(t).c_str()); });
  table.set(NVTX_CBID_CORE_RangeStartEx,
            [](attributes const* event) { return start(nullptr, event); });
  table.set(NVTX_CBID_CORE_RangeStartA, [](text t) { return start(nullptr, t); });
  table.set(NVTX_CBID_CORE_RangeStartW, [](wide t) { return start(nullptr, narrowed(t).c_str()); });
  table.set(NVTX_CBID_CORE_RangeEnd, [](nvtxRangeId_t id) { end(nullptr, id); });
  table.set(NVTX_CBID_CORE_RangePushEx,
            [](attributes const* event) { return push(nullptr, event); });
  table.set(NVTX_CBID_CORE_RangePushA, [](text t) { return push(nullptr, t); });
  table.set(NVTX_CBID_CORE_RangePushW, [](wide t) { return push(nullptr, narrowed(t).c_str()); });
  table.set(NVTX_CBID_CORE_RangePop, [] { return pop(nullptr); });
  table.set(NVTX_CBID_CORE_NameCategoryA,
            [](std::uint32_t n, text t) { name_category(nullptr, n, t); });
  table.set(NVTX_CBID_CORE_NameCategoryW,
            [](std::uint32_t n, wide t) { name_category(nullptr, n, narrowed(t).c_str()); });
  table.set(NVTX_CBID_CORE_NameOsThreadA, &name_thread);
  table.set(NVTX_CBID_CORE_NameOsThreadW,
            [](std::uint32_t id, wide t) { name_thread(id, narrowed(t).c_str()); });
}

void set_domain_calls(function_table const& table) noexcept {
  using handle = nvtxDomainHandle_t;
  table.set(NVTX_CBID_CORE2_DomainMarkEx, &mark<attributes const*>);
  table.set(NVTX_CBID_CORE2_DomainRangeStartEx, &start<attributes const*>);
  table.set(NVTX_CBID_CORE2_DomainRangeEnd, &end);
  table.set(NVTX_CBID_CORE2_DomainRangePushEx,
            [](handle d, attributes const* event) { return push(d, event); });
  table.set(NVTX_CBID_CORE2_DomainRangePop, [](handle d) { return pop(d); });
  table.set(NVTX_CBID_CORE2_DomainNameCategoryA, &name_category);
  table.set(NVTX_CBID_CORE2_DomainNameCategoryW,
            [](handle d, std::uint32_t n, wide t) { name_category(d, n, narrowed(t).c_str()); });
  table.set(NVTX_CBID_CORE2_DomainRegisterStringA, &register_string);
  table.set(NVTX_CBID_CORE2_DomainRegisterStringW,
            [](handle d, wide t) { return register_string(d, narrowed(t).c_str()); });
  table.set(NVTX_CBID_CORE2_DomainCreateA, &create_domain);
  table.set(NVTX_CBID_CORE2_DomainCreateW,
            [](wide t) { return create_domain(narrowed(t).c_str()); });
}

#ifdef NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME
constinit payload_schemas schemas;

/// Programs mix these with the core's calls, so one that is left out would unbalance the others.
void set_payload_calls(nvtxExtModuleSegment_t const& table) noexcept {
  using handle = nvtxDomainHandle_t;
  using payloads = nvtxPayloadData_t const*;
  auto const set = [&](std::size_t id, auto function) {
    if (id < table.slotCount) table.functionSlots[id] = reinterpret_cast<std::intptr_t>(+function);
  };
  set(NVTX3EXT_CBID_nvtxPayloadSchemaRegister,
      [](handle d, nvtxPayloadSchemaAttr_t const* schema) { return schemas.add(d, schema); });
  set(NVTX3EXT_CBID_nvtxMarkPayload, [](handle d, payloads p, std::size_t count) {
    schemas.with_attributes(d, p, count, [d](attributes const* event) { mark(d, event); });
  });
  set(NVTX3EXT_CBID_nvtxRangePushPayload, [](handle d, payloads p, std::size_t count) {
    return schemas.with_attributes(d, p, count,
                                   [d](attributes const* event) { return push(d, event); });
  });
  set(NVTX3EXT_CBID_nvtxRangePopPayload, [](handle d, payloads, std::size_t) { return pop(d); });
  set(NVTX3EXT_CBID_nvtxRangeStartPayload, [](handle d, payloads p, std::size_t count) {
    return schemas.with_attributes(d, p, count,
                                   [d](attributes const* event) { return start(d, event); });
  });
  set(NVTX3EXT_CBID_nvtxRangeEndPayload,
      [](handle d, nvtxRangeId_t id, payloads, std::size_t) { end(d, id); });
  // Even while recording is off: a program that skipped a push might still pop.
  set(NVTX3EXT_CBID_nvtxDomainIsEnabled, [](handle) { return std::uint8_t{1}; });
}
#endif

}  // namespace
}  // namespace tracelet::nvtx

/// NVTX calls this once for each module that uses it. 0 means failure.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(
    NvtxGetExportTableFunc_t get_table) noexcept;

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) noexcept {
  auto const* const callbacks =
      static_cast<NvtxExportTableCallbacks const*>(get_table(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;
  tracelet::nvtx::set_plain_calls({*callbacks, NVTX_CB_MODULE_CORE});
  tracelet::nvtx::set_domain_calls({*callbacks, NVTX_CB_MODULE_CORE2});
  return 1;
}

#ifdef NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME
/// The same for each of NVTX's extensions. Only that for payloads has ranges and marks.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtxExtension(
    nvtxExtModuleInfo_t* extension) noexcept;

int InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t* extension) noexcept {
  if (extension->moduleId == NVTX_EXT_PAYLOAD_MODULEID &&
      extension->compatId == NVTX_EXT_PAYLOAD_COMPATID && extension->segmentsCount != 0)
    tracelet::nvtx::set_payload_calls(extension->segments[0]);
  return 1;
}
#endif
