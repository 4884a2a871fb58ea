#include <doctest/doctest.h>

#include <sstream>
#include <string>
#include <vector>
#include "analysis/import/bytes/unpacking.hpp"

#include "support.hpp"

namespace {

using namespace support;
using lines = std::vector<std::string>;

TEST_CASE("times are exact to the nanosecond at any scale") {
  CHECK(read(R"([{"ph":"X","ts":1700000000000000.123,"dur":1.005},
                 {"ph":"X","ts":"-1.0000000000000001236E15","dur":4e-4},
                 {"ph":"X","ts":0e300,"dur":1e-999999999999}])")
            .events == lines{"span,,,0,0,1700000000000000.123,1.005,,{}",
                             "span,,,0,0,-1000000000000000.124,0.000,,{}",
                             "span,,,0,0,0.000,0.000,,{}"});
}

// Found by fuzzing: the span that these make was written, but then refused as too long.
TEST_CASE("a span may last from the earliest time to the latest, and no longer") {
  CHECK(summarize(R"([{"ph":"B","ts":-1e15},{"ph":"E","ts":4.6e15}])") ==
        summarize(R"([{"ph":"X","ts":-1e15,"dur":5.6e15}])"));
  CHECK(refusal(R"([{"ph":"X","ts":4.6e15,"dur":1e15}])").ends_with("times are in microseconds"));
}

TEST_CASE("distinct ids stay distinct, and odd ones become names") {
  CHECK(read(R"([{"ph":"X","ts":0,"dur":1,"pid":2100000000,"tid":18446744073709551615},
                 {"ph":"X","ts":0,"dur":1,"pid":"GPU","tid":18446744073709551614},
                 {"ph":"X","ts":0,"dur":1,"pid":2100000001,"tid":-1},
                 {"ph":"M","name":"process_name","pid":"GPU","args":{"name":"A100"}}])")
            .events == lines{"thread_name,18446744073709551615,,2100000000,2100000000,,,,{}",
                             "span,,,2100000000,2100000000,0.000,1.000,,{}",
                             "process_name,GPU,,2100000001,0,,,,{}",
                             "thread_name,18446744073709551614,,2100000001,2100000001,,,,{}",
                             "span,,,2100000001,2100000001,0.000,1.000,,{}",
                             "process_name,2100000001,,2100000002,0,,,,{}",
                             "thread_name,'-1,,2100000002,2100000002,,,,{}",
                             "span,,,2100000002,2100000002,0.000,1.000,,{}",
                             "process_name,A100,,2100000001,0,,,,{}"});
}

TEST_CASE("async spans match by category and id, and local ids by process too") {
  times_by_name const rows = summarize(R"([
      {"ph":"b","name":"a","ts":0,"id":18446744073709551615},{"ph":"b","name":"a","ts":1,"id":-1},
      {"ph":"e","ts":10,"id":"0xffffffffffffffff","pid":9},{"ph":"e","ts":21,"id":"-1"},
      {"ph":"b","name":"b","ts":0,"pid":1,"id2":{"local":1}},{"ph":"b","name":"b","ts":1,"pid":2,"id2":{"local":1}},
      {"ph":"e","ts":10,"pid":1,"id2":{"local":"0x1"}},{"ph":"e","ts":21,"pid":2,"id2":{"local":1}},
      {"ph":"S","name":"c","cat":"x","ts":0,"id":1},{"ph":"S","name":"c","cat":"y","ts":1,"id":1},
      {"ph":"F","name":"c","cat":"x","ts":10,"id":1},{"ph":"F","name":"c","cat":"y","ts":21,"id":1},
      {"ph":"X","name":"a","ts":0,"dur":7}])");
  times const two{2, 30'000, 30'000, 10'000, 20'000};
  CHECK(rows ==
        times_by_name{{"a~", two}, {"b~", two}, {"c~", two}, {"a", {1, 7000, 7000, 7000, 7000}}});
}

TEST_CASE("unmatched begins and ends, and unusable events, are counted") {
  reading const result = read(R"([{"ph":"E","ts":0},{"ph":"B","name":"open","ts":1},
      {"ph":"B","name":"a","ts":2,"args":{"in":1}},{"ph":"E","ts":3,"args":{"out":2}},
      {"ph":"E","name":"other","ts":9},{"ph":"X","ts":1},{"ph":"X","ts":1,"dur":-1},
      {"ph":"i","ts":NaN},{"ph":"P","ts":1},{"name":"x"}])");
  CHECK(result.events == lines{R"(span,open,,0,0,1.000,8.000,,"{""tracelet.unfinished"":true}")",
                               R"(span,a,,0,0,2.000,1.000,,"{""in"":1,""out"":2}")"});
  for (char const* part : {"trace's end: 1\n", "unmatched ends, left out: 2\n", "without a \"ph\"",
                           "of other kinds", "(the first at byte 178): 3\n"}) {
    CAPTURE(result.notes);
    CHECK(result.notes.find(part) != std::string::npos);
  }
}

TEST_CASE("the arguments of begins survive the spool's file") {
  std::string json = "[";
  lines expected;
  for (int i = 0; i < 60; ++i) {
    std::string const ts = std::to_string(i), tid = std::to_string(i % 2);
    std::string const text = ts + std::string(100'000, 'x');
    json +=
        tracelet::detail::join({R"({"ph":"B","ts":)", ts, R"(,"tid":)", tid, R"(,"args":{"k":")",
                                text, R"("}},{"ph":"E","ts":)", ts, R"(,"tid":)", tid, "},"});
    expected.insert(i % 2 == 0 ? expected.begin() + i / 2 : expected.end(),
                    tracelet::detail::join(
                        {"span,,,0,", tid, ",", ts, R"(.000,0.000,,"{""k"":"")", text, R"(""}")"}));
  }
  CHECK(read(json + "]").events == expected);
}

TEST_CASE("nested arguments that are not needed are stepped over") {
  std::string const json = R"([{"args":{"x":[{"k":1},[2]],"k":{"x":[3]},"y":{}},"ph":"B","ts":0},
                               {"ph":"E","ts":1}])";
  CHECK(summarize(json, {.by = tracelet::group_by::argument, .argument = "k"}).begin()->first ==
        R"({"x":[3]})");
}

TEST_CASE("instants, counters and flows") {
  CHECK(read(R"([{"ph":"I","name":"i","ts":1},{"ph":"n","name":"n","ts":1,"id":"0x10"},
                 {"ph":"C","name":"c","id":7,"ts":2,"args":{"a":"0.5","b":"text","c":3}},
                 {"ph":"s","ts":3,"id":1},{"ph":"t","ts":4,"id":1},{"ph":"f","ts":5,"id":1}])")
            .events == lines{"instant,i,,0,0,1.000,,,{}", "async_instant,n,,0,0,1.000,,16,{}",
                             R"(counter,c[7],,0,0,2.000,,,"{""a"":0.5,""c"":3}")",
                             "flow_start,,,0,0,3.000,,1,{}", "flow_step,,,0,0,4.000,,1,{}",
                             "flow_end,,,0,0,5.000,,1,{}"});
}

TEST_CASE("what a trace says of itself is read before or after its events") {
  reading const result = read(R"({"baseTimeNanoseconds":1790857026000000001,"traceEvents":[],
      "distributedInfo":{"pg":{"rank":9},"rank":3},
      "otherData":{"dropped_events":4,"host":"h","overwritten_events":"5","clock_cost_ns":9.5,
                   "clock_resolution_ns":1,"sites":[{"line":7}],"truncated":true}})");
  CHECK(result.info.base_time_ns == 1790857026000000001);
  CHECK(result.info.rank == 3);
  CHECK(result.info.clock_cost_ns == 9.5);
  CHECK(result.info.clock_resolution_ns == 1);
  CHECK(result.details == R"("host":"h","sites":[{"line":7}])");
  CHECK(result.notes ==
        "the trace is truncated; its complete events were read\n"
        "events dropped while recording: 4\nevents overwritten while recording: 5\n");
}

TEST_CASE("a gzip bomb is refused") {
  std::string const member = gzip(std::string(4 << 20, ' '));
  std::string bomb;
  for (int i = 0; i < 1000; ++i) bomb += member;
  std::istringstream in(bomb);
  tracelet::analysis::stream_source file(in);
  tracelet::trace_notes notes;
  std::uint64_t reached = 0;
  auto const drain = [&](tracelet::analysis::byte_source& source) {
    while (!source.advance().empty()) reached = source.offset();
  };
  CHECK_THROWS_AS(decompress(file, notes, drain), tracelet::trace_error);
  CHECK(reached < 257 << 20);
}

}  // namespace
