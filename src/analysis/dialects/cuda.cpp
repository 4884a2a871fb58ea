// CUDA's and ROCm's work, as CUPTI's users write it.

#include "analysis/dialects/dialect.hpp"

namespace tracelet::analysis {
namespace cuda {

constexpr known_argument arguments[] = {
    {"correlation", argument_use::presence}, {"correlation", argument_use::launch_id},
    {"stream", argument_use::presence},      {"stream", argument_use::text},
    {"grid_x", argument_use::presence},      {"device", argument_use::text}};

/// A program may well call its own work "kernel", so the category alone does not tell.
bool is_on_device(span_facts const& facts) {
  std::string_view const category = facts.span.category;
  return (category == "kernel" || category == "Kernel" || category == "Memcpy" ||
          category == "Memset" || category == "cuda_sync") &&
         (facts.has("stream") || facts.has("grid_x") || facts.has("correlation") ||
          facts.process.starts_with("GPU ") || contains(facts.process, "(GPU "));
}

void describe(span_facts const& facts, span_meaning& meaning) {
  std::string_view const category = facts.span.category;
  if (is_on_device(facts)) meaning.place = span_place::device;
  if (category == "cuda_sync") meaning.role = span_role::overlay;
  if (category == "cuda_runtime" || category == "cuda_driver")
    meaning.role = contains(facts.span.name, "Synchronize") ? span_role::sync : span_role::launch;
  if (facts.has("device")) meaning.device = facts.text("device");
  meaning.stream = facts.text("stream");
}

std::optional<span_role> role_on_device(std::string_view name) {
  if (name.starts_with("nccl") || name.starts_with("rccl") || contains(name, "ncclKernel"))
    return span_role::communication;
  if (name.starts_with("Memcpy") || name.starts_with("Memset")) return span_role::copy;
  return std::nullopt;
}

}  // namespace cuda

extern dialect const cuda_dialect{cuda::arguments, cuda::describe, cuda::role_on_device};

}  // namespace tracelet::analysis
