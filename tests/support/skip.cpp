#include "skip.hpp"

#include <cstdio>

void test::report_skip(std::string_view what) {
  std::printf("Skipped: %.*s\n", static_cast<int>(what.size()), what.data());
  std::fflush(stdout);  // a forked child may end with _exit
}
