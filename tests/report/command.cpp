#include <doctest/doctest.h>

#include <string>

#include "run.hpp"

namespace {

using namespace cli_test;

std::string const trace = R"([{"name":"work","ph":"X","ts":0,"dur":5}])";

TEST_CASE("a pipe gives the same page as a file") {
  write_file("standard input", trace);
  result const piped = run("cat 'standard input' | tracelet report - -o -");
  REQUIRE(piped.status == 0);
  CHECK(contains(piped.out, R"("names":["work"])"));
  REQUIRE(run("tracelet report 'standard input' -o new/page.html").status == 0);
  // But for the command that cuts the trace.
  CHECK(run("sed \"s/convert 'standard input'/convert -/\" new/page.html").out == piped.out);
}

TEST_CASE("bad input is named, and an earlier page stays") {
  write_file("good.json", trace);
  write_file("bad.json", "[nonsense]");
  write_file("page.html", "earlier");
  for (std::string const inputs : {"good.json bad.json", "good.json --base bad.json"}) {
    result const refused = run("tracelet report " + inputs + " -o page.html");
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, "bad.json: byte "));
    CHECK(read_file("page.html") == "earlier");
  }
}

TEST_CASE("a page never replaces a trace") {
  write_file("good.json", trace);
  result const refused = run("tracelet report good.json -o good.json");
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "good.json: the name must end in .html"));
  CHECK(read_file("good.json") == trace);
}

TEST_CASE("a base's losses are on the page, with its name") {
  write_file("good.json", trace);
  write_file("cut.json", trace.substr(0, trace.size() - 1) + R"(,{"na)");
  result const made = run("tracelet report good.json --base cut.json -o -");
  CHECK(contains(made.out, R"({"file":"cut.json","text":"the trace is truncated)"));
  CHECK(contains(made.err, "cut.json: the trace is truncated"));
}

TEST_CASE("a folder stands for the runs in it") {
  write_file("good.json", trace);
  REQUIRE(run("mkdir runs bare && cp good.json runs/1.json && cp good.json runs/2.json").status ==
          0);
  result const made = run("tracelet report runs --base runs -o -");
  REQUIRE(made.status == 0);
  CHECK(made.out == run("tracelet report runs/* --base runs/1.json --base runs/2.json -o -").out);
  CHECK(contains(run("tracelet report bare -o -").err, "bare: this folder holds no"));
}

}  // namespace
