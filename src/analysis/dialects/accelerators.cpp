// The work of GPUs and other accelerators, and the calls into their runtimes, as Kineto writes them
// for each backend. Others that use CUPTI have taken its words.

#include "analysis/dialects/dialect.hpp"

namespace tracelet::analysis {
namespace accelerators {

constexpr known_argument arguments[] = {
    {"correlation", argument_use::presence}, {"correlation", argument_use::launch_id},
    {"stream", argument_use::presence},      {"stream", argument_use::text},
    {"grid_x", argument_use::presence},      {"device", argument_use::text},
    {"inDevice", argument_use::text}};

bool is_any(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) != 0;
}

/// The categories with capitals are those of PyTorch 1.
std::optional<span_role> role_on_device(span_facts const& facts) {
  std::string_view const category = facts.span.category, name = facts.span.name;
  if (is_any(category, {"gpu_memcpy", "gpu_memset"})) return span_role::copy;
  if (is_any(category, {"gpu_user_annotation", "gpu_user_Annotation", "cuda_sync", "cuda_event"}) ||
      (category == "User" && facts.thread.starts_with("stream ")))
    return span_role::overlay;
  if (category == "mtia_ccp_events") {
    if (is_any(name, {"event_record", "event_wait"})) return span_role::overlay;
    return name == "dma_request" ? span_role::copy : span_role::kernel;
  }
  if (category.ends_with("collective_comm") && facts.has("stream")) return span_role::communication;
  // A program may well call its own work "kernel", so these categories alone do not tell.
  if (!is_any(category, {"kernel", "Kernel", "Memcpy", "Memset"}) ||
      !(facts.has("stream") || facts.has("grid_x") || facts.has("correlation") ||
        facts.process.starts_with("GPU ") || contains(facts.process, "(GPU ")))
    return std::nullopt;
  return category.starts_with("Mem") ? span_role::copy : span_role::kernel;
}

/// A private backend has a prefix of its own.
bool is_device_call(span_facts const& facts) {
  std::string_view const category = facts.span.category;
  return is_any(category, {"cuda_runtime", "cuda_driver", "mtia_runtime"}) ||
         (facts.has("correlation") && (category == "Runtime" || category.ends_with("_runtime") ||
                                       category.ends_with("_driver")));
}

void describe(span_facts const& facts, span_meaning& meaning) {
  if (auto const role = role_on_device(facts)) {
    meaning.role = *role;
    meaning.place = span_place::device;
  } else if (is_device_call(facts)) {
    meaning.role = device_call_role(facts.span.name);
  }
  // A copy between two devices names the one that ran it.
  for (std::string_view const key : {"inDevice", "device"}) {
    if (facts.has(key)) meaning.device = facts.text(key);
  }
  meaning.stream = facts.text("stream");
}

void refine(span_facts const& facts, span_meaning& meaning) {
  std::string_view const name = facts.span.name;
  if (is_device_work(meaning.role) && (name.starts_with("Memcpy") || name.starts_with("Memset") ||
                                       name.starts_with("__amd_rocclr_")))
    meaning.role = span_role::copy;
}

}  // namespace accelerators

extern dialect const accelerators_dialect{accelerators::arguments, accelerators::describe,
                                          accelerators::refine};

}  // namespace tracelet::analysis
