// Settings and arguments, as people write them.

#include <tracelet/base/setting_text.hpp>

#include "support.hpp"

namespace test {
namespace {

TEST_CASE("a switch takes the usual words") {
  using off = tracer<filter::runtime<false>>;
  for (char const* const word : {"false", "no", "No", "OFF", "0"}) {
    CHECK(run([] { EXPECT(!plain::recording()); }, {{"TRACELET", word}}).errors.empty());
  }
  for (char const* const word : {"TRUE", "yes", " on ", "1"}) {
    CHECK(run([] { EXPECT(off::recording()); }, {{"TRACELET", word}}).errors.empty());
  }
}

TEST_CASE("sizes and periods") {
  auto const size = [](char const* text) {
    std::int64_t value = -1;
    return detail::parse_size(text, value) ? value : -1;
  };
  auto const period = [](char const* text) {
    std::int64_t value = -1;
    return detail::parse_period(text, value) ? value : -1;
  };
  for (char const* const text :
       {"1536K", "1.5M", "1.5 MB", "1.5MiB", "1.5mb", "1572864", "1572864B"})
    CHECK(size(text) == 1'572'864);
  for (char const* const text : {"", "M", "-1M", "1X", "1MM", "1,5M", "9999999T"})
    CHECK(size(text) == -1);
  for (char const* const text : {"90s", "1.5m", "1.5 MIN", "90000ms"})
    CHECK(period(text) == 90'000'000'000);
  CHECK(period("90") == -1);
}

TEST_CASE("tensors and schedules in other spellings") {
  for (char const* const text : {"DATA", "data:200MB", "Data: 1 GiB"}) {
    outcome const result = run(
        [] {
          float const values[] = {1, 2};
          TRACELET_VALUE(plain, "t", tensor(values, {2}));
        },
        {{"TRACELET_TENSORS", text}});
    CHECK(result.lines_with("ignored") == 0);
    CHECK(files() == lines{"out.json", "out.json.tensors"});
  }
  run(
      [] {
        EXPECT(!plain::recording());
        plain::step();
        EXPECT(plain::recording());
      },
      {{"TRACELET_SCHEDULE", "skip_first=1, Active = 2"}});
}

TEST_CASE("a filter that matches nothing says so") {
  auto const record = [] {
    TRACELET_INSTANT(plain, "conv");
    TRACELET_SCOPE_DYNAMIC(plain, "relu");
  };
  for (char const* const filter : {"Conv", "!conv", "conv relu"}) {
    CHECK(run(record, {{"TRACELET_FILTER", filter}}).lines_with("nothing matched") == 1);
  }
  CHECK(run(record, {{"TRACELET_FILTER", "relu"}}).lines_with("nothing matched") == 0);
  CHECK(run(record, {{"TRACELET_FILTER", "Conv"}, {"TRACELET", "off"}}).errors.empty());
}

TEST_CASE("~ is the home folder, and a suffix chooses the format if it can") {
  auto const record = [] { record_numbered<plain>(1); };
  run(record, {{"TRACELET_OUTPUT", "~/t.json"}, {"HOME", "home"}});
  CHECK(files() == lines{"home/t.json"});
  CHECK(run(record, {{"TRACELET_OUTPUT", "t.pftrace.gz"}}).lines_with("format") == 0);
  CHECK(count_perfetto_spans("t.pftrace.gz") == 1);
  run([] { record_numbered<plain>(1), EXPECT(plain::dump("d.tracelet")); });
  CHECK(read_file("d.tracelet").starts_with("\x89TRACELT"));
  CHECK(read_file("out.json").starts_with("{"));
  using streamed = tracer<storage::streaming<>, output::binary<>>;
  CHECK(run([] { record_numbered<streamed>(1); }).lines_with("format of .tracelet") == 1);
  CHECK(run(record, {{"TRACELET_OUTPUT", "t.trace"}}).lines_with("format") == 0);
}

TEST_CASE("u8 strings are text") {
  run([] {
    char8_t const* const pointer = u8"\u00e9";
    char8_t const* const none = nullptr;
    TRACELET_SCOPE_DYNAMIC(plain, std::u8string_view(u8"name"), arg<"a">(u8"\u00e9"),
                           arg<"b">(pointer), arg<"c">(std::u8string(pointer)), arg<"d">(none));
  });
  CHECK(trace_file().only("name").args ==
        "{\"a\":\"\xC3\xA9\",\"b\":\"\xC3\xA9\",\"c\":\"\xC3\xA9\",\"d\":null}");
}

TEST_CASE("a key that is given twice is written once, with its last value") {
  run([] {
    TRACELET_SPAN_DYNAMIC(span, plain, with_id("op", 1), arg<"n">(1), arg<"id">(2),
                          arg<"inner">(fields(arg<"n">(5))));
    TRACELET_ANNOTATE(span, arg<"n">(3));
  });
  CHECK(trace_file().only("op").args == R"({"id":2,"inner":{"n":5},"n":3})");
}

// The tests are built with -Wshadow.
TEST_CASE("macros may stand in a lambda in another's argument") {
  run([] {
    TRACELET_INSTANT(plain, "a", arg<"n">([] {
                       TRACELET_SCOPE(plain, "b", arg<"n">([] {
                                        TRACELET_VALUE(plain, "c", 1);
                                        TRACELET_THREAD_NAME(plain, "main");
                                        return 1;
                                      }()));
                       return 1;
                     }()));
  });
  CHECK(trace_file().names() == lines{"a", "b", "c"});
}

TEST_CASE("an arrow that is added to a waiting span arrives when it was added") {
  run([] {
    TRACELET_SPAN(wait, timed, "wait");
    pass(10);
    TRACELET_ANNOTATE(wait, flow_in(1));
    pass(10);
    TRACELET_NEXT(wait, "busy");
    {
      TRACELET_SCOPE(timed, "child");
      TRACELET_ANNOTATE(wait, flow_in(2));
      pass(5);
    }
    pass(10);
  });
  std::vector<item> const arrows = trace_file().named("flow");
  REQUIRE(arrows.size() == 2);
  CHECK(arrows[0].start == 10);
  CHECK(arrows[1].start == 25);  // not in the child, which viewers would bind it to
}

}  // namespace
}  // namespace test
