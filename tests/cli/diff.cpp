#include <doctest/doctest.h>

#include <string>

#include "run.hpp"

namespace {

using namespace cli_test;

/// 50 spans that take about `typical_us`, as JSON events.
std::string calls(std::string const& name, int typical_us, int count = 50) {
  static int now_us = 0;
  std::string json;
  for (int i = 0; i < count; ++i, now_us += 2 * typical_us) {
    json += R"({"ph":"X","name":")" + name + R"(","ts":)" + std::to_string(now_us) + R"(,"dur":)" +
            std::to_string(typical_us + (i % 5 - 2) * typical_us / 100) + "},";
  }
  return json;
}

/// Each is also a folder of three such runs.
struct two_traces {
  two_traces() {
    write_trace("base.json", calls("steady", 9000) + calls("a|b", 1000) + calls("quick", 500) +
                                 calls("gone", 100) + calls("often", 300) + calls("once", 800, 1));
    write_trace("new.json", calls("steady", 9000) + calls("a|b", 1200) + calls("quick", 100) +
                                calls("come", 110) + calls("often", 300, 100) +
                                calls("once", 1600, 1));
    run("for s in base new; do mkdir -p $s-3; for n in 1 2 3; do cp $s.json $s-3/$n.json; done; "
        "done");
  }
};

TEST_CASE_FIXTURE(two_traces, "diff gives each name's change, largest effect first") {
  auto const rows = rows_of("tracelet diff base-3 new-3");
  CHECK(column(rows, "name") == "quick often a|b come gone once steady");
  CHECK(column(rows, "verdict") == "faster slower slower added removed slower same");
  CHECK(row_named(rows, "often").at("new_calls") == "100");
  csv_row const slower = row_named(rows, "a|b");
  CHECK(slower.at("self_change_us") == "10000.000");
  CHECK(slower.at("cost_us") == "10000.000");
  CHECK(slower.at("new_typical_us") == "1200.000");
  CHECK(slower.at("change_percent") == "20.00");
  CHECK(std::stod(slower.at("low_percent")) == doctest::Approx(19.9).epsilon(0.003));
  CHECK(std::stod(slower.at("high_percent")) == doctest::Approx(20.1).epsilon(0.003));
}

TEST_CASE_FIXTURE(two_traces, "one run a side shows each change, and calls only a large one") {
  auto const rows = rows_of("tracelet diff base.json new.json");
  CHECK(row_named(rows, "a|b").at("change_percent") == "20.00");
  CHECK(row_named(rows, "a|b").at("verdict") == "unknown");
  CHECK(row_named(rows, "quick").at("verdict") == "faster");
  result const open = run("tracelet diff base.json new.json --name 'a|b' --fail-above 10");
  CHECK(open.status == 2);
  CHECK(contains(open.out, "more runs a side would settle it."));
  CHECK(run("tracelet diff base.json base.json --fail-above 0").status == 0);
}

TEST_CASE_FIXTURE(two_traces, "the gate fails only for a slowdown of that size") {
  std::string const gate = "tracelet diff base-3 new-3 --name 'a|b,steady' --fail-above ";
  CHECK(run(gate + "25").status == 0);
  CHECK(contains(run(gate + "25").out, "No regression above 25%."));
  result const failed = run(gate + "10% --format markdown");
  CHECK(failed.status == 1);
  CHECK(contains(failed.out, "| a\\|b \\[regression\\] | slower | 50 | 50 |"));
  CHECK(contains(failed.out, "Regression: a\\|b is 20.0% slower."));
  CHECK(run(gate + "10 --top 0").status == 1);
  CHECK(run(gate + "-1").status == 2);
  // It is 20% slower, give or take the clock's grain.
  CHECK(contains(run(gate + "20.01").out, "cannot be ruled out for a|b."));
}

TEST_CASE_FIXTURE(two_traces, "the gate refuses a cut, lossy or empty trace") {
  std::string const whole = read_file("base.json");
  write_file("cut.json", whole.substr(0, whole.size() / 2));
  write_trace("dropped.json", calls("quick", 500), R"(,"otherData":{"dropped_events":3})");
  write_trace("ring.json", calls("quick", 500), R"(,"otherData":{"overwritten_events":3})");
  write_file("open.json", "[" + calls("quick", 500) + ",");
  CHECK(run("tracelet diff --fail-above 5 open.json open.json").err.find("faster") ==
        std::string::npos);
  for (std::string const file : {"cut.json", "open.json", "dropped.json", "ring.json"}) {
    for (std::string const& files : {"base.json " + file, file + " base.json"}) {
      result const refused = run("tracelet diff --fail-above 5 " + files);
      CHECK(refused.status == 2);
      CHECK(contains(refused.err, "may look faster than it was"));
      CHECK(contains(run("tracelet diff --fail-above 5 --allow-incomplete " + files).out, "quick"));
      CHECK(run("tracelet diff " + files).status == 0);
    }
  }
  write_trace("empty.json", "");
  CHECK(run("tracelet diff base.json empty.json --fail-above 5").status == 2);
}

TEST_CASE("in folders, the variation between runs counts") {
  run("mkdir calm wild slow none; touch calm/notes.txt calm/0.json.tensors");
  for (int i = 0; i < 4; ++i) {
    std::string const file = "/" + std::to_string(i) + ".json";
    write_trace("calm" + file, calls("f", 1000 + i) + calls("main", 90'000 + i, 1));
    write_trace("wild" + file, calls("f", 1600 - 250 * i) + calls("main", 90'000 + i, 1));
    write_trace("slow" + file, calls("f", 1000 + i) + calls("main", 120'000 + i, 1));
  }
  CHECK(run("tracelet diff calm/0.json wild/0.json --fail-above 10").status == 2);
  result const noisy = run("tracelet diff calm wild --fail-above 10");
  CHECK(noisy.status == 2);
  CHECK(contains(noisy.out, "4 base, 4 new"));
  CHECK(noisy.err == "tracelet: calm/notes.txt: left out, since it is not named as a trace\n");
  CHECK(contains(run("tracelet diff calm slow/ --fail-above 10").out, "Regression: main"));
  CHECK(contains(run("tracelet diff calm slow/1.json --fail-above 10").out, "Regression: main"));
  CHECK(row_named(rows_of("tracelet diff calm slow/1.json"), "f").at("base_calls") == "50");
  CHECK(contains(run("tracelet diff calm none").err, "none: this folder holds no"));
}

TEST_CASE("a slowdown that the interval leaves open is not denied") {
  std::string const gate = "tracelet diff small.json large.json --fail-above ";
  write_trace("small.json", calls("layer", 500, 10) + calls("layer", 1500, 10));
  write_trace("large.json", calls("layer", 650, 10) + calls("layer", 1950, 10));
  result const open = run(gate + "40");
  CHECK(open.status == 0);
  CHECK(contains(open.out, "A slowdown above 40% cannot be ruled out for layer."));
  CHECK(!contains(open.out, "No regression"));
  CHECK(run(gate + "10").status == 2);
  CHECK(column(rows_of(gate + "40"), "verdict") == "unknown");
  CHECK(column(rows_of(gate + "500"), "verdict") == "same");
  CHECK(contains(run(gate + "500").out, "No regression above 500%."));
}

TEST_CASE("a spread that repeats in every run is not noise") {
  run("mkdir before after");
  for (int i = 0; i < 3; ++i) {
    std::string const file = "/" + std::to_string(i) + ".json";
    write_trace("before" + file, calls("layer", 500 + i, 5) + calls("layer", 1500, 5));
    write_trace("after" + file, calls("layer", 650 + i, 5) + calls("layer", 1950, 5));
  }
  CHECK(run("tracelet diff before after --fail-above 10").status == 1);
}

TEST_CASE("a regression found by an argument names that argument") {
  write_file("a.json", R"([{"ph":"X","name":"f","ts":0,"dur":100,"args":{"id":6}},
{"ph":"X","name":"f","ts":500,"dur":100,"args":{"id":6}}])");
  CHECK(contains(
      run("sed s/100/200/ a.json | tracelet diff a.json - --by arg:id --fail-above 10").out,
      "Regression: id=6 is 100.0% slower."));
}

}  // namespace
