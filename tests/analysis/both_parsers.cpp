// The command's faster parser and inflater must change nothing.

#include <doctest/doctest.h>

#include <random>
#include <string>

#include "outcome.hpp"
#include "support.hpp"

namespace {

using namespace tracelet;
using namespace tracelet::cli;

std::string some_events(int count, std::string const& name) {
  std::string text = "{\"traceEvents\":[";
  for (int at = 0; at < count; ++at) {
    text +=
        R"({"ph" : "X","name":")" + name + R"(","pid":1,"tid":"t","dur":1.5e0,"ts":)" +
        std::to_string(at) +
        R"(.0005, "flow_out":true,"bind_id":"0x1","args":{"shape":[{"f":[1,-2.5]},{"g":null}],"n":12,"s":"},{","ok":false}},)"
        "\n";
  }
  return text + R"({"ph":"C","name":"c","ts":0,"args":{"v":1}}],"otherData":{"a":1}})";
}

void check_alike(std::string const& bytes) {
  for (read_options const& options : {read_options(), read_options{.needed_args = {{"n"}}}}) {
    REQUIRE(outcome_of(bytes, options, command_parts()) == outcome_of(bytes, options, {}));
  }
}

TEST_CASE("both parsers give the same, across blocks") {
  for (std::string const name : {"plain", R"(esc\"aped \u00e9)", "bad \xff"})
    check_alike(some_events(1300, name));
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
