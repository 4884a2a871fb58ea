// What guards.sh runs: each way in which a test could pass without having checked anything.

#include <doctest/doctest.h>

#include <atomic>
#include <climits>
#include <csignal>
#include <thread>
#include <tracelet/base/assert.hpp>
#include <vector>

#include "skip.hpp"

namespace {

TEST_CASE("passes") { CHECK(true); }
TEST_CASE("fails") { CHECK(false); }
TEST_CASE("is skipped" * doctest::skip()) {}
TEST_CASE("leaves out a part") { test::report_skip("a part"); }

TEST_CASE("breaks an invariant") {
  std::signal(SIGABRT, SIG_DFL);  // doctest's handler allocates, which ThreadSanitizer reports
  TRACELET_DETAIL_ASSERT(false);
}

// One defect for each sanitizer, under its name.

TEST_CASE("address") {
  std::vector<int> const one(1);
  MESSAGE(*(one.data() + one.size()));
}

TEST_CASE("undefined") {
  int volatile most = INT_MAX;
  CHECK(most + 1 != 0);
}

TEST_CASE("thread") {
  long shared = 0;
  std::atomic<bool> is_written = false;
  std::thread other([&] {
    ++shared;
    is_written.store(true, std::memory_order_relaxed);
  });
  while (!is_written.load(std::memory_order_relaxed)) std::this_thread::yield();
  ++shared;
  other.join();
}

}  // namespace
