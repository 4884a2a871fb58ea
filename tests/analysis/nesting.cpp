#include <doctest/doctest.h>

#include <string_view>
#include <vector>

#include "support.hpp"

namespace {

using namespace support;
using namespace tracelet;

event span(std::string_view name, std::int64_t start, std::int64_t end, std::string_view cat = "") {
  return {.kind = event_kind::span,
          .name = name,
          .category = cat,
          .time_ns = start,
          .duration_ns = end - start};
}

std::vector<event> const chain = {span("c", 20, 80, "x"), span("b", 10, 90, "y"),
                                  span("a", 0, 100, "z, x")};

TEST_CASE("self time leaves out the children") {
  times_by_name rows = summarize(chain);
  CHECK(rows["a"].self_ns == 20);
  CHECK(rows["b"].self_ns == 20);
  CHECK(rows["c"].self_ns == 60);
}

TEST_CASE("categories select before nesting") {
  CHECK(summarize(chain, {.categories = {"x"}}) ==
        times_by_name{{"a", {1, 100, 40, 100, 100}}, {"c", {1, 60, 60, 60, 60}}});
}

TEST_CASE("a group counts nested members once") {
  CHECK(summarize(chain, {.by = group_by::thread}) ==
        times_by_name{{"0/0", {3, 100, 100, 60, 100}}});
}

TEST_CASE("recursion counts once") {
  CHECK(summarize(std::vector(11, span("f", 0, 1000))) ==
        times_by_name{{"f", {11, 1000, 1000, 1000, 1000}}});
}

TEST_CASE("overlapping spans count whole, and share no self time") {
  CHECK(summarize({span("a", 0, 100), span("b", 60, 150)}) ==
        times_by_name{{"a", {1, 100, 60, 100, 100}}, {"b", {1, 90, 90, 90, 90}}});
}

TEST_CASE("identical spans nest as the rest of the file does") {
  CHECK(summarize({span("outer", 0, 9), span("inner", 0, 9)})["inner"].self_ns == 9);
  CHECK(summarize({span("inner", 0, 9), span("outer", 0, 9), span("child", 20, 21),
                   span("parent", 20, 29)})["inner"]
            .self_ns == 9);
}

TEST_CASE("warm-up calls do not count, nor become their parent's own time") {
  CHECK(summarize({span("step#2", 100, 200), span("step#1", 0, 100), span("op", 110, 160),
                   span("op", 170, 180)},
                  {.skip_calls = 1, .fold_steps = true}) ==
        times_by_name{{"step*", {1, 100, 40, 100, 100}}, {"op", {1, 10, 10, 10, 10}}});
}

TEST_CASE("sums stop at the largest time") {
  std::vector<event> events(9, span("a", 0, std::int64_t{1} << 61));
  for (std::uint32_t tid = 0; tid < 9; ++tid) events[tid].tid = tid;
  CHECK(summarize(events)["a"].total_ns == INT64_MAX);
}

TEST_CASE("100,000 levels take no deep recursion and no quadratic time") {
  std::vector<event> events;
  for (std::int64_t i = 0; i < 100'000; ++i) events.push_back(span("f", i, 200'000 - i));
  CHECK(summarize(events)["f"].total_ns == 200'000);
}

}  // namespace
