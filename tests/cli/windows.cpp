// --last, and --from and --to as timestamps.

#include <doctest/doctest.h>

#include "run.hpp"

namespace {

using namespace cli_test;

/// Three operators of 1 s at 10, 12 and 14 s, each with a logged value and a counter's sample.
void write_steps(std::string const& path, std::string const& more = "") {
  std::string events;
  for (char const step : {'0', '2', '4'}) {
    std::string const start =
        std::string(R"({"name":"at)") + step + R"(","pid":1,"tid":1,"ts":1)" + step + "000000,";
    events += start + R"("ph":"X","dur":1000000,"args":{"op_name":"Add"}},)";
    events += start + R"("ph":"i","args":{"value":1}},)";
    events += start + R"("ph":"C","args":{"value":1}},)";
  }
  write_trace(path, events, more);
}

TEST_CASE("every command takes every kind of window") {
  write_steps("w.json");
  for (std::string const window : {" --last 1.5s", " --from @13.5s", " --from @13500000 --to @1min",
                                   " --from 3.5s --to @15s"}) {
    INFO(window);
    CHECK(column(rows_of("tracelet summary w.json" + window), "name") == "at4");
    CHECK(column(rows_of("tracelet summary w.json --counters" + window), "name") == "at4");
    CHECK(column(rows_of("tracelet diff w.json w.json" + window), "name") == "at4");
    CHECK(column(rows_of("tracelet ops w.json --table nodes" + window), "name") == "at4");
    CHECK(column(rows_of("tracelet tensors w.json" + window), "name") == "at4");
    CHECK(column(rows_of("cat w.json | tracelet convert - -o -" + window), "name") ==
          "at4 at4 at4 at0 at2");  // the earlier counters keep their values
    CHECK(column(rows_of("tracelet merge w.json -o -" + window), "name") ==
          "w.json at4 at4 at4 at0 at2");
    CHECK(run("tracelet merge w.json -o - --format folded" + window).out == "at4 1000000000\n");
    std::string const page = run("tracelet report w.json -o -" + window).out;
    CHECK((contains(page, "at4") && !contains(page, "at2")));
  }
  CHECK(row_named(rows_of("tracelet summary w.json --last 250ms"), "at4").at("total_us") ==
        "250000.000");
  CHECK(rows_of("tracelet summary w.json --last 100h").size() == 3);
}

TEST_CASE("a window that cannot work is explained") {
  write_steps("w.json");
  CHECK(contains(run("tracelet summary w.json --from @20s").err, "runs from @10s to @15s"));
  for (std::string const window :
       {"--last 5", "--last 0", "--last 1s --from 1s", "--from @x", "--from @2s --to @1s"}) {
    CHECK(run("tracelet summary w.json " + window).status == 2);
  }
}

TEST_CASE("the commands say from when a ring is complete, and how to select that") {
  write_steps("ring.json",
              R"(,"otherData":{"overwritten_events":5,"complete_from_ns":13250000000})");
  std::string const advice = "--from @13.25s";
  for (std::string const command :
       {"summary ring.json", "ops ring.json", "diff ring.json ring.json"}) {
    CHECK(contains(run("tracelet " + command).err, advice));
  }
  CHECK(contains(run("tracelet report ring.json -o -").out, advice));
  CHECK(contains(run("tracelet merge ring.json -o - | tracelet summary - 2>&1").out, advice));
  CHECK(column(rows_of("tracelet summary ring.json " + advice), "name") == "at4");
}

TEST_CASE("a mean stays right where a sum reaches its limit") {
  std::string events;
  for (int i = 0; i < 4; ++i)
    events += R"({"name":"x","ph":"X","ts":0,"dur":3e15,"tid":)" + std::to_string(i) + "},";
  write_trace("years.json", events);
  CHECK(row_named(rows_of("tracelet summary years.json"), "x").at("mean_us") ==
        "3000000000000000.000");
  CHECK(contains(run("tracelet summary years.json --tree").err, "292 years"));
}

}  // namespace
