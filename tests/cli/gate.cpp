// Aiming the gate, and pairs of runs.

#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <string>

#include "run.hpp"

namespace {

using namespace cli_test;

/// Twenty calls of each name, which is also its category, of about so many microseconds.
void write_run(std::string const& path, std::map<std::string, double> const& names) {
  std::string events;
  int now_us = 0;
  for (auto const& [name, typical_us] : names) {
    for (int call = 0; call < 20; ++call, now_us += 10'000) {
      events += R"({"ph":"X","name":")" + name + R"(","cat":")" + name + R"(","ts":)" +
                std::to_string(now_us) + R"(.001,"dur":)" +
                std::to_string(typical_us * (1 + (call % 5 - 2) / 500.0)) + "},";
    }
  }
  write_trace(path, events + "{}");
}

TEST_CASE("a selection that matches nothing never passes") {
  write_run("a.json", {{"cpu_op", 100}, {"kernel", 100}});
  write_run("b.json", {{"cpu_op", 100}, {"kernel", 200}});
  for (std::string const typo :
       {"--category cpu_op,Kernel", "--category cpu_op,kernl", "--category gpu", "--by arg:shape",
        "--by name,arg:shape", "--name 'cpu*,Kern*'", "--by step", "--skip-steps 1",
        "--min-share 90", "--from 1h", "--skip 99"}) {
    CHECK_MESSAGE(run("tracelet diff a.json b.json --fail-above 10 " + typo).status == 2, typo);
  }
  // A list may name categories that these traces happen to lack.
  CHECK(
      run("tracelet diff a.json b.json --fail-above 10 --category cpu_op,user_annotation").status ==
      0);
  CHECK(run("tracelet diff a.json b.json --fail-above 10 --name 'k*'").status == 1);
}

TEST_CASE("pairs cancel the drift, in natural order") {
  REQUIRE(run("mkdir -p first-side second-side").status == 0);
  double const paces[] = {1.0, 1.1, 0.9, 1.2, 0.95};
  for (int at = 0; at < 5; ++at) {
    write_run("first-side/run" + std::to_string(at + 8) + ".json", {{"mm", 1000 * paces[at]}});
    write_run("second-side/run" + std::to_string(at + 1) + ".json", {{"mm", 1150 * paces[at]}});
  }
  result const unpaired = run("tracelet diff first-side second-side --fail-above 10");
  CHECK(unpaired.status == 2);
  CHECK(contains(unpaired.out,
                 "for mm, but do not settle it.\nAbout 5 more runs a side would settle it."));
  CHECK(run("tracelet diff first-side second-side --fail-above 10 --fail-unknown").status == 1);
  result const paired = run("tracelet diff first-side second-side --fail-above 10 --paired");
  CHECK(paired.status == 1);
  CHECK(contains(paired.out, "mm is 15.0% slower"));
  CHECK(contains(run("tracelet report second-side --base first-side --paired -o -").out,
                 R"("verdict":"slower")"));
  CHECK(run("tracelet diff first-side first-side --fail-unknown --paired").status == 0);
  result const unequal = run("tracelet diff first-side second-side/run1.json --paired");
  CHECK(unequal.status == 2);
  CHECK(contains(unequal.err, "5 base and 1 new"));
}

TEST_CASE("--min-share ignores what is small on both sides") {
  write_run("old.json", {{"big", 1000}, {"tiny", 1.6}});
  write_run("quick.json", {{"big", 800}, {"tiny", 4}});
  write_run("grown.json", {{"big", 800}, {"tiny", 90}});
  CHECK(run("tracelet diff old.json quick.json --fail-above 10").status == 1);
  CHECK(run("tracelet diff old.json quick.json --fail-above 10 --min-share 1").status == 0);
  CHECK(run("tracelet diff old.json grown.json --fail-above 10 --min-share 1%").status == 1);
}

}  // namespace
