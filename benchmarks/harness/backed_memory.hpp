#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

// A virtual machine may hand its free memory back to its host, which then takes a far slower fault
// of its own. Memory that was just in use is still backed; the guest's faults are all still to
// come.
inline void back_memory_if_asked() {
  if (std::getenv("BENCH_BACKED") == nullptr) return;
  constexpr std::size_t size = std::size_t{1} << 30U;
  void* const area =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (area == MAP_FAILED) return;
  ::madvise(area, size, MADV_HUGEPAGE);
  std::memset(area, 1, size);
  ::munmap(area, size);
}
