// The snippets of docs/analysis.md.

#include <doctest/doctest.h>

#include <sstream>

#include "snippets.hpp"

TEST_CASE("the manual's snippets work") {
  CHECK(count_spans_on_cpu(TRACELET_TEST_TRACE) == 3);

  std::ostringstream out;
  std::streambuf* const original = std::cout.rdbuf(out.rdbuf());
  print_medians(TRACELET_TEST_TRACE);
  std::cout.rdbuf(original);
  CHECK(out.str().starts_with("mm_kernel_time: 2 calls of 308000 ns\n"));
}
