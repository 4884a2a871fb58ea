// JSON is parsed in large pieces, and event by event where a piece has a fault. Neither that nor
// leaving out arguments may change a result.

#include <doctest/doctest.h>

#include <random>
#include <string>

#include "outcome.hpp"
#include "support.hpp"

namespace {

using namespace tracelet;
using namespace tracelet::analysis;

std::string some_events(int count, std::string const& name) {
  std::string text = "{\"traceEvents\":[";
  for (int at = 0; at < count; ++at) {
    text +=
        R"({"ph" : "X","name":")" + name + R"(","pid":1,"tid":"t","x":"~","dur":1.5e0,"ts":)" +
        std::to_string(at) +
        R"(.0005, "flow_out":true,"bind_id":"0x1","args":{"shape":[{"f":[1,-2.5]},{"name":null}],"n":12,"s":"},{","ok":false}},)"
        "\n";
  }
  return text + R"({"ph":"C","name":"c","ts":0,"args":{"v":1}}],"otherData":{"a":1}})";
}

/// A piece with a byte that is no UTF-8 is parsed event by event. Each "~" stands in a value that
/// the outcome does not show.
void check_alike(std::string const& bytes) {
  std::string singly = bytes;
  std::replace(singly.begin(), singly.end(), '~', '\xff');
  REQUIRE(singly != bytes);
  std::string const expected = outcome_of(bytes, {}, "n");
  REQUIRE(outcome_of(bytes, {.needed_args = {{"n"}}}, "n") == expected);
  std::string got = outcome_of(singly, {}, "n");
  std::replace(got.begin(), got.end(), '\xff', '~');  // in a note's quotation
  for (std::size_t at = 0; (at = got.find("\\xff")) != std::string::npos;) got.replace(at, 4, "~");
  REQUIRE(got == expected);
}

TEST_CASE("pieces give the same as single events, wherever they are cut") {
  for (std::string const name : {"plain", R"(esc\"aped \u00e9)"}) {
    std::string const text = some_events(3000, name);
    check_alike(text);
    CHECK(support::read(text).events.size() == 3002);
  }
}

TEST_CASE("and whatever is damaged") {
  std::mt19937 random(1);
  std::string const pieces[] = {"\"",          "\\",
                                "}",           "]",
                                "{",           "[",
                                ",",           ":",
                                " ",           "\n",
                                "inf",         "NaN",
                                "-",           "0",
                                "e400",        "\x0c",
                                "\\ud800",     R"("args":1,)",
                                R"("ts":[],)", std::string(1, '\0')};
  for (int trial = 0; trial < 600; ++trial) {
    std::string text = some_events(5, "a");
    std::size_t const at = random() % text.size(), size = random() % 3;
    text.replace(at, size, pieces[random() % std::size(pieces)]);
    CAPTURE(text);
    check_alike(text);
  }
}

TEST_CASE("a gzip header may lie in two blocks") {
  std::string const text = some_events(2, "a"), first = support::gzip(text.substr(0, 40));
  std::string second = support::gzip(text.substr(40));
  second[3] = '\x08';  // it has a name
  second.insert(10, std::string("trace.json\0", 11));
  for (std::size_t before = 0; before < 24; ++before) {
    std::string bytes = first;
    bytes.resize(64 * 1024 - before);
    CHECK(support::read(bytes + second).events.size() == 4);
  }
}

}  // namespace
