// Spans whose ends never come.

#include <algorithm>
#include <optional>

#include "loose_scope.hpp"
#include "support.hpp"

namespace test {
namespace {

using timed_ring = timed_with<storage::ring<>>;
using timed_stream = timed_with<storage::streaming<>, output::binary<>>;

TEST_CASE_TEMPLATE("an outer scope keeps its time, and those it skipped are unfinished", T, timed,
                   timed_ring, timed_stream) {
  run([] {
    TRACELET_SCOPE(T, "main");
    {
      TRACELET_SCOPE(T, "request");
      pass(1);
      loose_scope<T> const first;
      loose_scope<T> const second;
      pass(2);
    }
    pass(100);
  });
  std::string const unfinished = R"(callback 1+2 {"tracelet.unfinished":true})";
  CHECK(trace_file().timeline() == lines{unfinished, unfinished, "main 0+103", "request 0+3"});
}

TEST_CASE_TEMPLATE("an end that comes after its outer scope's closes nothing else", T, timed,
                   timed_ring) {
  run([] {
    TRACELET_SCOPE(T, "main");
    std::optional<loose_scope<T>> late;
    {
      TRACELET_SCOPE(T, "request");
      late.emplace();
      pass(1);
    }
    pass(10);
    late->end();
    pass(100);
  });
  CHECK(trace_file().only("main").duration == 111);
  CHECK(trace_file().only("callback").duration == 11);
  CHECK(trace_file().only("request").phase == 'b');
}

TEST_CASE_TEMPLATE("a scope may last for years", T, timed, timed_ring) {
  constexpr std::int64_t year = 365LL * 86'400'000'000'000;
  run([] {
    TRACELET_SCOPE(T, "outer");
    TRACELET_SCOPE(T, "inner");
    pass(3 * year);
  });
  for (item const& span : trace_file().items)
    CHECK(span.duration / 1'000'000 == 3 * year / 1'000'000);
}

TEST_CASE("threads that die with skipped ends do not fill a ring") {
  using small = tracer<storage::ring<64 * 1024>>;
  run([] {
    for (int i = 0; i < 100; ++i) in_threads(1, [](int) { loose_scope<small> const skipped; });
    in_threads(1, [](int) { record_numbered<small>(1000); });
  });
  trace_file const file;
  CHECK(file.named("work").size() == 1000);
  CHECK(count_of(file) + file.overwritten == 1100);
}

TEST_CASE_TEMPLATE("a thread that skips ends without end goes on recording", T, timed_ring,
                   timed_stream) {
  for (bool const has_outer : {false, true}) {
    run([has_outer] {
      TRACELET_SCOPE(T, "main");
      for (int i = 0; i < 3000; ++i) {
        if (!has_outer) loose_scope<T> const skipped;
        TRACELET_SCOPE(T, "work", arg<"i">(i));
        if (has_outer) loose_scope<T> const skipped;
        pass(1);
      }
    });
    trace_file const file;
    CHECK(file.dropped == 0);
    CHECK(file.named("work").size() == 3000);
    CHECK(std::ranges::all_of(file.named("work"),
                              [](item const& span) { return span.duration == 1; }));
    CHECK(!file.only("main").unfinished());
  }
}

template <class T>
void recurse(int depth) {
  TRACELET_SPAN(phase, T, "down");
  TRACELET_SCOPE(T, "level");
  pass(1);
  if (depth > 1) recurse<T>(depth - 1);
  TRACELET_NEXT(phase, "up");
}

TEST_CASE("real recursion deeper than a chunk keeps all its ends") {
  run([] { recurse<timed_ring>(600); });
  trace_file const file;
  CHECK(count_of(file) == 1800);
  CHECK(file.dropped + file.overwritten == 0);
  CHECK(std::ranges::none_of(file.items, &item::unfinished));
}

}  // namespace
}  // namespace test
