// context() and part_of(). What readers make of them is in tests/cli/parts.cpp.

#include <algorithm>
#include <list>
#include <set>

#include "support.hpp"

namespace test {
namespace {

static_assert(sizeof(span_context) == 8 && std::is_trivially_copyable_v<span_context>);

constexpr bool moves_spans() {
  TRACELET_SPAN(span, plain, "span");
  TRACELET_ASYNC(async, plain, "async");
  auto const moved = std::pair(std::move(span), std::move(async));
  return true;
}
static_assert(moves_spans());

std::string id_of(item const& span) { return list_in(span, "tracelet.context"); }
std::string part_of_args(std::string const& ids) { return R"({"tracelet.part_of":[)" + ids + "]}"; }

TEST_CASE_TEMPLATE("any span has a context, and may be part of others", T, timed,
                   timed_with<storage::image<16384>>) {
  run([] {
    TRACELET_SPAN(first, T, "first");
    span_context const early = first.context();
    pass(1);
    TRACELET_SPAN_DYNAMIC(named, T, std::string("named"));
    TRACELET_ASYNC(request, T, "request");
    {
      TRACELET_SCOPE(T, "one", part_of(request.context()));
      pass(2);
    }
    auto moved = std::move(named);
    std::list const all{first.context(), moved.context(), request.context()};
    { TRACELET_SCOPE_DYNAMIC(T, "all", part_of(all)); }
    { TRACELET_ASYNC(late, T, "temporary", part_of(std::vector{early, early})); }
    pass(4);
    moved.end();
    TRACELET_NEXT(first, "next");
    EXPECT(early == all.front() && first.context() != early);
    first.end();
    auto const kept = std::move(request);
    EXPECT(kept.context() == all.back());
    if constexpr (T::policies::plan.is_image()) {
      write_file("out.json", {reinterpret_cast<char const*>(T::image().data()), T::image().size()});
    }
  });
  trace_file const file;
  std::string const first = id_of(file.only("first")), named = id_of(file.only("named")),
                    request = id_of(file.only("request"));
  CHECK(std::set{first, named, request, id_of(file.only("next"))}.size() == 4);
  CHECK(file.only("first").args == R"({"tracelet.context":[)" + first + "]}");
  CHECK(file.only("one").args == part_of_args(request));
  CHECK(file.only("all").args == part_of_args(first + "," + named + "," + request));
  CHECK(file.only("temporary").args == part_of_args(first + "," + first));
  CHECK(file.only("first").duration == 7);
  CHECK(file.only("named").duration == 6);
}

TEST_CASE("a span that is not recorded has an empty context") {
  run([] {
    TRACELET_SPAN(null, null_tracer, "null");
    TRACELET_SPAN(phase, timed, "phase");
    span_context const taken = phase.context();
    timed::stop();
    TRACELET_NEXT(phase, "off");
    TRACELET_ASYNC(off, timed, "off");
    timed::start();
    TRACELET_SPAN(ended, timed, "ended");
    ended.end();
    EXPECT(taken.id != 0 && phase.context().id == 0 && off.context().id == 0);
    EXPECT(null.context().id == 0 && ended.context().id == 0);
    TRACELET_SCOPE(timed, "part", part_of(off.context()));
  });
  CHECK(trace_file().names() == lines{"ended", "part", "phase"});
  CHECK(trace_file().only("part").args == part_of_args("0"));
}

TEST_CASE("ids differ among threads and over chunks, though the clock stands still") {
  run([] {
    in_threads(3, [](int /*thread*/) {
      for (int i = 0; i < 3000; ++i) {
        TRACELET_SPAN(span, timed, "whole");
        TRACELET_SCOPE(timed, "part", part_of(span.context()));
      }
    });
  });
  std::set<std::string> ids, wholes;
  trace_file const file;
  for (item const& span : file.named("whole")) ids.insert(id_of(span));
  for (item const& span : file.named("part")) wholes.insert(list_in(span, "tracelet.part_of"));
  CHECK(ids.size() == 9000);
  CHECK(ids == wholes);
}

TEST_CASE("other threads may take a span's context at once") {
  run([] {
    TRACELET_SPAN(span, plain, "span");
    TRACELET_ASYNC(request, plain, "request");
    std::thread([&] { TRACELET_SCOPE(plain, "part", part_of(span.context())); }).join();
    in_threads(2, [&](int /*thread*/) {
      TRACELET_SCOPE(plain, "async part", part_of(request.context()));
    });
  });
  trace_file const file;
  CHECK(file.only("part").args == part_of_args(id_of(file.only("span"))));
  REQUIRE(file.named("async part").size() == 2);
  for (item const& part : file.named("async part"))
    CHECK(part.args == part_of_args(id_of(file.only("request"))));
}

TEST_CASE("a batch has up to 1,024 wholes in one range") {
  run([] {
    std::vector<span_context> const many(1025, span_context{7});
    TRACELET_SCOPE(timed, "batch", part_of(many));
  });
  std::string const args = trace_file().only("batch").args;
  CHECK(std::ranges::count(args, '7') == 1024);
  CHECK(args.ends_with("\"…\"]}"));
}

}  // namespace
}  // namespace test
