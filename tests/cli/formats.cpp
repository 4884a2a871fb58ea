// Every format as the command's input and output.

#include <doctest/doctest.h>

#include <string>

#include "sample.hpp"

namespace {

using namespace cli_test;

TEST_CASE_FIXTURE(sample, "a binary trace reads as its JSON does") {
  std::string const expected = run("tracelet summary t.json").out;
  REQUIRE(run("tracelet convert t.json -o t.tracelet && gzip -c t.tracelet >packed").status == 0);
  for (std::string const input : {"t.tracelet", "packed", "- <t.tracelet"}) {
    CHECK(run("tracelet summary " + input).out == expected);
  }
}

TEST_CASE_FIXTURE(sample, "a damaged binary trace is named with the place and the cause") {
  std::string const whole = run("tracelet convert t.json -o - --format tracelet").out;
  write_file("cut.tracelet", whole.substr(0, whole.size() - 1));
  result const cut = run("tracelet summary cut.tracelet");
  CHECK(cut.status == 0);
  CHECK(contains(cut.err, "cut.tracelet: the trace is truncated"));
  CHECK(contains(cut.err, "cut.tracelet: reading stopped at byte "));

  write_file("next.tracelet", std::string(whole).replace(8, 1, "\x03"));
  result const next = run("tracelet summary next.tracelet");
  CHECK(next.status == 2);
  CHECK(contains(next.err, "next.tracelet: byte 8: format version 3 needs a newer tracelet"));
}

TEST_CASE_FIXTURE(sample, "formats that are no input are refused by name") {
  CHECK(contains(run("tracelet summary '" TRACELET_TEST_DATA "/tensors-v1.json.tensors'").err,
                 "give the trace beside it"));
  // Like a protobuf, these start with a line feed.
  for (std::string const start : {"\n", "\n\n", "\n  ", "\n\t", "\n\r\n"}) {
    write_file("late.json", start + read_file("t.json"));
    CHECK(run("tracelet summary late.json").status == 0);
  }
}

TEST_CASE("a mapped file is read while its program hangs, and after it is killed") {
  result const running = run(R"(printf abcd >bytes; mkfifo said
echo 'x 8 0 1 4 1 hang' >lines
TRACELET_TENSORS=data TRACELET_OUTPUT=m.json log-tensors bytes <lines >said &
read -r line <said; tracelet summary m.json.tracelet; kill -9 $!; wait)");
  std::size_t const open = running.out.find("Still open at the end");
  REQUIRE_MESSAGE(open != std::string::npos, running.err);
  CHECK(running.out.find("main", open) < running.out.find("hang", open));
  CHECK(contains(running.out.substr(open), "hang"));
  CHECK(contains(running.out.substr(open), "only up to the trace's last event"));
  CHECK(contains(running.err, "m.json.tracelet: the run did not finish"));
  CHECK(contains(run("tracelet report m.json.tracelet -o -").out, "the run did not finish"));

  std::string const killed = run("tracelet summary m.json.tracelet").out;
  CHECK(contains(killed, "0 ns  hang\n"));
  for (std::string const line : {"cat m.json.tracelet | tracelet summary -",
                                 "gzip -1 <m.json.tracelet >m.gz; tracelet summary m.gz"}) {
    CHECK(run(line).out == killed);
  }
  REQUIRE(run("tracelet convert m.json.tracelet -o saved.json").status == 0);
  CHECK(column(rows_of("tracelet tensors m.json.tracelet saved.json"), "compared") == "data");
  CHECK(contains(run("tracelet diff m.json.tracelet m.json.tracelet --fail-above 5").err,
                 "--allow-incomplete"));
}

TEST_CASE("JSON gets parents before the children that start with them") {
  write_file("ties.json", R"([
{"ph":"X","name":"inner","ts":0,"dur":1},{"ph":"X","name":"other","tid":2,"ts":0,"dur":9},
{"ph":"X","name":"middle","ts":0,"dur":2},{"ph":"X","name":"later","ts":3,"dur":1},
{"ph":"X","name":"outer","ts":0,"dur":5},{"ph":"X","name":"last","ts":6,"dur":1}])");
  for (std::string const start :
       {"tracelet convert ties.json", "cat ties.json | tracelet convert -",
        "tracelet merge ties.json"}) {
    auto events = rows_of(start + " -o - | tracelet convert - -o -");
    std::erase_if(events, [](csv_row const& e) { return e.at("kind") != "span"; });
    CHECK(column(events, "name") == "other later outer middle inner last");
  }
}

}  // namespace
