// What moves data between devices, or waits for it: the kernels of the libraries for that, and the
// operators that launch them. Most of those libraries also have kernels that only compute.

#include <tracelet/base/glob.hpp>

#include "analysis/base/function_name.hpp"
#include "analysis/base/suffix.hpp"
#include "analysis/dialects/dialect.hpp"

namespace tracelet::analysis {
namespace collectives {

// All are matched in lower case and without underscores, so "AllReduce" is "all_reduce".
using globs = std::initializer_list<std::string_view>;

std::string plain(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase(letters, '_');
  return letters;
}

bool matches(std::string_view name, globs any) {
  return std::ranges::any_of(any, [=](std::string_view glob) { return matches_glob(glob, name); });
}

bool has_collective(std::string_view name) {
  return !matches(name, {"*smallreduce*", "*smallgather*", "*overall*"}) &&
         matches(name, {"*allreduce*", "*allgather*", "*reducescatter*", "*alltoall*",
                        "*moea2adispatch*", "*moea2acombine*"});
}

bool is_moving_kernel(std::string_view qualified, std::string_view own) {
  return has_collective(own) ||
         matches(own,
                 {"nccl*", "rccl*", "msccl*", "oneccl*", "*ncclkernel*", "*nccldevkernel*",
                  "*crossdevicereduce*",                       // vLLM, SGLang and AITER
                  "*userbuffers*", "ubxkernel*",               // TransformerEngine and its heirs
                  "nvshmemi*", "*onstreamkernel*",             // NVSHMEM
                  "rmsnormlamport", "computecountandindice*",  // TensorRT-LLM, which wait for peers
                  "ulyssesa2a*", "waituntilonstream*", "agnvlkernel"}) ||
         matches(
             qualified,
             {"*internode::*", "*intranode::*", "*internodell::*", "deepep::elastic::*",  // DeepEP
              "hybridep::*kernel", "c10d::symmetricmemory::*", "c10d::n*extension::*", "mscclpp::*",
              "*::pcieipc::*", "*::mnnvl::*", "hccl::*", "aiter::[ar][rgs]*gfx1250*"});
}

/// Inductor names a kernel after the nodes around it, and one with a product mostly computes.
bool is_local_kernel(std::string_view qualified, std::string_view own) {
  return matches(own, {"triton*", "*gemm*", "*matmul*", "*layout*", "*maskbuffer*", "*epilogue*",
                       "*preprocess*", "*prepare*", "*sanitize*", "*localcopy*", "localdevice*",
                       "rmsnormkernel", "rmsprepost*", "checkfornan", "updateexpected*"}) ||
         matches(qualified, {"at::native::*", "cutlass::*"});
}

bool is_moving_operator(std::string_view name) {
  if (matches(name, {"*matmul*", "*mm", "symmmem::memset*"})) return name == "trtllm::moecomm";
  return matches(name, {"c10d::*", "c10dfunctional*::*", "symmmem::*", "recordparamcomms",
                        "[nhx]ccl:*"}) ||
         (has_collective(name) &&
          matches(name, {"vllm::*", "ccustomar::*", "sglang::*", "sglkernel::*", "trtllm::*",
                         "aiter::*", "pplxkernels::*"}));
}

void refine(span_facts const& facts, span_meaning& meaning) {
  if (meaning.role == span_role::operation || meaning.role == span_role::annotation)
    meaning.communicates = is_moving_operator(plain(facts.span.name));
  if (meaning.role != span_role::kernel) return;
  function_name const name(facts.span.name);
  std::string const qualified = plain(name.qualified), own = plain(name.own());
  meaning.is_local = is_local_kernel(qualified, own);
  if (!meaning.is_local && is_moving_kernel(qualified, own))
    meaning.role = span_role::communication;
}

}  // namespace collectives

extern dialect const collectives_dialect{.refine = collectives::refine};

}  // namespace tracelet::analysis
