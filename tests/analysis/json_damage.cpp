// Values that real producers write wrongly.

#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "support.hpp"

namespace {

using namespace support;
using lines = std::vector<std::string>;

std::string const first = R"({"ph":"X","name":"a","pid":1,"tid":2,"ts":10,"dur":5})";
std::string const last = R"({ "name" : "b", "ph":"X","pid":1,"tid":2,"ts":20,"dur":0.5})";
lines const both = {"span,a,,1,2,10.000,5.000,,{}", "span,b,,1,2,20.000,0.500,,{}"};

bool has(std::string const& text, std::string const& part) {
  return text.find(part) != std::string::npos;
}

std::string with_value(std::string const& value) {
  return R"({"ph":"X","name":"bad","pid":1,"tid":2,"ts":15,"dur":1,"args":{"k":)" + value + "}}";
}

lines const damaged = {with_value(R"("C:\\dir\")"),
                       with_value(R"("odd " quote")"),
                       with_value(std::string(30, '\0')),
                       with_value(R"("{"name":"k","ph":"X","ts":5,"dur":3}")"),
                       R"({"ph":"X","name":N/A,"ts":1,"dur":1})",
                       R"({"ph":"X","name":"a"b","ts":1,"dur":1})",
                       R"({"ph":"X","name":"bad","ts":"N/A","dur":1})",
                       R"({"ph":"X","name":"bad","ts":1,"dur":18446744073709551615})"};

TEST_CASE("a bad argument costs only that argument") {
  for (std::string const bad :
       {R"("app\model.py")", "N/A", "inf", "-nan", "1e999", R"("cut \ud83d")", "\"a\tb\"",
        "\"a\nb\"", R"x("lib("x")")x", "", R"("{"name":"json"}")", "None", "[1 2]", "[1,,2]",
        "[{\"a\":}]", "[1}", "<object at 0x1>"}) {
    for (std::string const& args :
         {R"("k":)" + bad + R"(,"a":1,"b":[2])", R"("a":1,"k":)" + bad + R"(,"b":[2])",
          R"("a":1,"b":[2],"j":)" + bad + R"( , "k": )" + bad}) {
      CAPTURE(args);
      std::string const text = "[" + first + R"(,{"ph":"X","args":{)" + args +
                               R"(},"name":"kept","ts":15,"dur":1},)" + last + "]";
      reading const result = read(text);
      CHECK(result.events ==
            lines{both[0], R"(span,kept,,0,0,15.000,1.000,,"{""a"":1,""b"":[2]}")", both[1]});
      CHECK(result.notes.starts_with("arguments that are no JSON, left out (the first at line"));
      CHECK(result.details.empty());
      CHECK(summarize(text).size() == 3);
    }
  }
}

TEST_CASE("a text of many lines is one bad argument, and so is a long number") {
  CHECK(read("[" + with_value(std::string(2000, '9')) + "]").events.size() == 1);
  reading const result = read("[" + with_value('"' + std::string(100, '\n') + '"') + "]");
  CHECK(result.events == lines{"span,bad,,1,2,15.000,1.000,,{}"});
}

TEST_CASE("an event inside another's argument is found, though no one needs that argument") {
  std::string const text =
      "[" + first + ",\n" + with_value("[1" + last + ",\n,2]") + ",\n" + first + "]";
  CHECK(has(read(text).details, "damaged_events"));
  CHECK(summarize(text).at("b").calls == 1);
  CHECK(summarize(text).count("bad") == 0);
  CHECK(summarize("[" + first + ",\n" + with_value(R"([{"ph":7}])") + "]").count("bad") == 1);
}

TEST_CASE("JSON Lines are events, and a torn line costs only itself") {
  for (std::string const end : {"\n", "\r\n", ",\n", " ", ""}) {
    reading const result = read(first + end + last + end);
    CHECK(result.events == both);
    CHECK(result.notes.empty());
  }
  CHECK(read(R"({"version":1})"
             "\n" +
             first + "\n" + last)
            .events == both);
  for (std::string const& start : {last.substr(0, 9), last.substr(0, 20), last.substr(9)}) {
    reading const rest = read(start + "\n" + first + "\n" + last);
    CHECK(rest.events == both);
    CHECK(has(rest.details, "damaged_events"));
  }
  reading const torn = read(first + "\n" + last.substr(0, 30) + "\n" + last + "\n");
  CHECK(torn.events == both);
  CHECK(has(torn.details, "damaged_events"));
  CHECK(read(first + "\n" + last.substr(0, 30)).info.truncated);
  std::string many;
  for (int i = 0; i < 10'000; ++i) many += first + "\n" + last + "\n";
  CHECK(summarize(many).at("b").calls == 10'000);
}

TEST_CASE("two events with stray quotes do not pass for one with a bad argument") {
  std::string const bad = R"({"ph":"X","ts":1,"dur":1,"args":{"k":["C:\"]}})";
  std::string const odd = R"({"ph":"X","ts":1,"dur":1,"args":{"k":["5" disk"]}})";
  for (std::string const comma : {",", ",\n"}) {
    for (std::string const& twice : {bad + comma + bad, odd + comma + odd}) {
      std::string const text = "[" + first + comma + twice + comma + last + "]";
      CHECK(has(read(text).details, "damaged_events"));
      CHECK(summarize(text).size() == 2);
    }
  }
}

TEST_CASE(
    "a damaged event is left out and counted, wherever it stands and however the file is laid "
    "out") {
  for (std::string const& bad : damaged) {
    for (char const* const comma : {",", ",\n", ",\r\n  "}) {
      for (std::string const& events :
           {bad + comma + first + comma + last, first + comma + bad + comma + last,
            first + comma + last + comma + bad}) {
        CAPTURE(events);
        for (std::string const& text :
             {"[" + events + "]",
              R"({"traceEvents":[)" + events + R"(],"distributedInfo":{"rank":3}})"}) {
          reading const result = read(text);
          REQUIRE(result.events == both);
          if (text.ends_with(R"(dir\"}}])")) {  // a string that runs to the end looks like a cut
            CHECK(result.info.truncated);
            continue;
          }
          CHECK(result.notes.starts_with("damaged events or values, left out"));
          CHECK(has(result.notes, "): 1"));
          CHECK(has(result.details, "damaged_events"));
          CHECK(!result.info.truncated);
          if (text.front() == '{' && !has(bad, "dir")) CHECK(result.info.rank == 3);
        }
      }
    }
  }
}

TEST_CASE("the note has the first damage's line and text, also across the reader's blocks") {
  std::string const bad = R"({"ph":"X","ts":1,"dur":1,"name":N/A})";
  std::string const rest = first + ",\n" + bad + "," + bad + "," + last + "]";
  for (std::size_t shift = 0; shift < rest.size(); ++shift) {
    std::size_t const blank = 65'535 - shift;
    reading const result = read("[" + std::string(blank, '\n') + rest);
    REQUIRE(result.events == both);
    CHECK(has(result.notes, "line " + std::to_string(blank + 2) + ", near "));
    CHECK(has(result.notes, R"("name":N)"));
    CHECK(has(result.notes, "): 2"));
  }
  CHECK(has(read("[{\"name\":\"a\tb\"}," + last + "]").notes, "a control character"));
}

TEST_CASE("an event that breaks off in a list does not swallow the others") {
  reading const result = read("[" + first + R"(,{"ph":"X","args":{"shape":[1,)" + last + "]");
  CHECK(result.events == both);
  CHECK(has(result.details, "damaged_events"));
  CHECK(!result.info.truncated);
}

TEST_CASE("an event that is torn anywhere costs only itself") {
  std::string const whole = with_value(R"([1,{"a":"text"}],"b":{"c":null})");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    for (std::string const gap : {",\n", "\n", "\r\n  ", ""}) {
      std::string const torn = whole.substr(0, size);
      if (gap.empty() && torn.ends_with('"')) continue;  // that is how JSON in a text looks
      for (std::string const& rest : {last + "]}", last + ",\n" + first + "]}"}) {
        std::string const text = R"({"traceEvents":[)" + first + ",\n" + torn + gap + rest;
        CAPTURE(text);
        reading const result = read(text);
        REQUIRE(result.events.size() == (has(rest, first) ? 3 : 2));
        CHECK(result.events[1] == both[1]);
        CHECK(has(result.details, "damaged_events"));
        CHECK(summarize(text).count("b") == 1);
      }
    }
  }
}

TEST_CASE("a trace is incomplete if its producer says that it lost events") {
  auto const lost = [](std::string const& member) {
    reading const result = read(R"({"traceEvents":[)" + first + "]," + member + "}");
    CHECK(has(result.details, "lost_events") == has(result.notes, "it lost events"));
    return has(result.details, "lost_events");
  };
  CHECK(lost(R"("viztracer_metadata":{"overflow":true})"));
  CHECK(lost(R"("metadata":{"perfetto_trace_stats":{"buffer_stats":[{"chunks_overwritten":3}]}})"));
  CHECK(lost(R"("metadata":{"trace_processor_stats":{"sequence_packet_loss":[0,1]}})"));
  CHECK(lost(R"("WARNING":["a.cpp:1] Exceeded max GPU buffer count (4) - terminating tracing"])"));
  CHECK(lost(R"("INFO":["Record counts: Out-of-range = 5, CUPTI stopped early? = 1"])"));
  CHECK(lost(R"("traceEvents":[{"ph":"M","name":"trace_buffer_overflowed"}])"));
  CHECK(!lost(R"("metadata":{"scaler":{"overflow":true},"net":{"packet_loss":0.01}})"));
  CHECK(!lost(R"("viztracer_metadata":{"overflow":false})"));
  CHECK(!lost(
      R"("metadata":{"perfetto_trace_stats":{"buffer_stats":[{"chunks_overwritten":0,"chunks_read":9}]}})"));
  CHECK(!lost(R"("INFO":["Record counts: Out-of-range = 5, CUPTI stopped early? = 0"])"));
}

TEST_CASE("a damaged value beside the events is noted, and the trace is whole") {
  std::string const events = R"("traceEvents":[)" + first + "," + last + "]";
  std::string const path = R"("traceName":"C:\Users\x.json")";
  for (std::string const& text :
       {"{" + path + R"(,"devices":[{"id":0}],)" + events + "}", "{" + events + "," + path + "}"}) {
    reading const result = read(text);
    CHECK(result.events == both);
    CHECK(has(result.notes, "traceName"));
    CHECK(!has(result.details, "damaged_events"));
    CHECK(!result.info.truncated);
  }
}

TEST_CASE(
    "reading goes on at an event that starts with any key, and after a quote that ends too much") {
  std::string const odd_last = R"({"id2":{"local":1},)" + last.substr(1);
  for (std::string const& bad :
       {std::string(R"({"ts":inf})"), std::string(R"x({"name":"f({"}, 2)","ph":"X"})x"),
        std::string(R"({"name":"a"}]","ph":"X"})")}) {
    CAPTURE(bad);
    reading const result = read("[" + first + "," + bad + "," + odd_last + "]");
    CHECK(result.events == both);
    CHECK(has(result.details, "damaged_events"));
  }
  CHECK(read(R"({"path":"x" "traceEvents":[)" + first + "," + last + "]}").events == both);
  CHECK(has(refusal(R"({"title":oops,"log":[)" + first + "]}"), "invalid JSON"));
}

TEST_CASE("an array may lack its start or its end") {
  for (std::string const& text : {"[" + first + "," + last, "[" + first + "," + last + ",\n",
                                  ",\n" + first + "," + last + "\n"}) {
    reading const result = read(text);
    CHECK(result.events == both);
    CHECK(has(result.notes, R"(has no "]")"));
    CHECK(!result.info.truncated);
  }
  CHECK(read("," + first + "," + last + R"(],"displayTimeUnit":"ms"})").notes.empty());
  CHECK(read("[" + first + "," + last.substr(0, 9)).info.truncated);
  CHECK(read("[" + first + "," + std::string(9, '\0')).info.truncated);
}

TEST_CASE("a changed byte costs at most two events, or is refused by name") {
  std::string text = "[";
  for (int i = 0; i < 20; ++i)
    text += R"({"ph":"i","name":"n","ts":)" + std::to_string(i) + R"(,"args":{"l":[{"id":1}]}},)";
  text.back() = ']';
  std::minstd_rand random(16);
  int read_on = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string changed = text;
    changed[1 + random() % (text.size() - 1)] = "\"\\{}[],:x\n"[random() % 10];
    CAPTURE(changed);
    if (!refusal(changed).empty()) continue;
    REQUIRE(read(changed).events.size() >= 18);
    ++read_on;
  }
  CHECK(read_on > 1900);
}

TEST_CASE("what else a file holds is noted") {
  std::string const events = R"({"traceEvents":[)" + first + "],";
  CHECK(read(events + R"("systemTraceEvents":"","samples":[],"x":[1]})").notes.empty());
  std::string const notes =
      read(events + R"("systemTraceEvents":"# tracer","samples":[{"ts":1},{"ts":2}]})").notes;
  CHECK(has(notes, R"("systemTraceEvents" is not read)"));
  CHECK(has(notes, R"("samples" is not read)"));

  reading const signed_file = read(gzip("[" + first + "," + last + "]") + "signature");
  CHECK(signed_file.events == both);
  CHECK(has(signed_file.notes, "after the gzip data"));
}

TEST_CASE(
    "an end's argument replaces its begin's, and a counter's id2 and an async span's arrow count") {
  lines const events = read(R"([{"ph":"C","name":"c","id2":{"local":"0x1"},"ts":1,"args":{"v":1}},
    {"ph":"B","name":"s","ts":0,"args":{"k":{"a":1},"j":1}},{"ph":"E","ts":1,"args":{"k":2}}])")
                           .events;
  REQUIRE(events.size() == 2);
  CHECK(events[0].starts_with("counter,c[0x1],"));
  CHECK(events[1].ends_with(R"("{""j"":1,""k"":2}")"));

  struct : tracelet::event_sink {
    void write(tracelet::event const& e) override {
      arrows += std::ranges::count(e.args, tracelet::field_kind::flow_out, &tracelet::field::kind);
    }
    std::ptrdiff_t arrows = 0;
  } sink;
  read_text(
      R"([{"ph":"b","id":1,"ts":0,"bind_id":"0x5","flow_out":true},{"ph":"e","id":1,"ts":1}])",
      sink);
  CHECK(sink.arrows == 1);
}

}  // namespace
