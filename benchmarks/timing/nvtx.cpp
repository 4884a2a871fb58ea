// What NVTX's calls cost with tracelet-nvtx injected, in turns with two readings of the clock.

#include <nvtx3/nvToolsExt.h>

#include <cstdlib>
#include <tracelet/clock/fast.hpp>

#include "../harness/backed_memory.hpp"
#include "in_turns.hpp"

int main() {
  back_memory_if_asked();
  ::setenv("NVTX_INJECTION64_PATH", BENCH_LIBRARY, 1);
  if (nvtxRangePushA("benchmark") != 0) return 1;
  nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = sizeof event;
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered = nvtxDomainRegisterStringA(domain, "matrix_multiply");

  auto const floor = [] {
    for (int i = 0; i < 2; ++i) {
      std::uint64_t const ticks = tracelet::clock::fast::now();
      asm volatile("" : : "r"(ticks));
    }
  };
  std::puts("### NVTX\n\n| A push and a pop (target: 2) | Floors | The floor, ns |\n|---|--:|--:|");
  // Few enough rounds that the default storage holds them all.
  compare(
      "`nvtxRangePushA`, 15 bytes", [] { nvtxRangePushA("matrix_multiply"), nvtxRangePop(); },
      floor, 41);
  compare(
      "A registered string in a domain",
      [&] { nvtxDomainRangePushEx(domain, &event), nvtxDomainRangePop(domain); }, floor, 41);
  std::fflush(stdout);
  std::_Exit(0);  // nobody reads the trace
}
