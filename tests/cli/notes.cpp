// What the command makes of other tools' oddities, and of options that match nothing.

#include <doctest/doctest.h>

#include <string>

#include "run.hpp"

namespace {

using namespace cli_test;

std::string span(std::string const& name, long long start, int duration,
                 std::string const& more = "") {
  return R"({"ph":"X","pid":1,"tid":1,"name":")" + name + R"(","ts":)" + std::to_string(start) +
         R"(,"dur":)" + std::to_string(duration) + more + "}";
}

TEST_CASE("two nodes of one name are two rows, and skipping all runs is said") {
  write_trace("nodes.json",
              span("n_kernel_time", 0, 100, R"(,"cat":"Node","args":{"op_name":"MatMul"})") + "," +
                  span("n_kernel_time", 200, 5, R"(,"cat":"Node","args":{"op_name":"Relu"})"));
  CHECK(column(rows_of("tracelet ops nodes.json --table nodes"), "op_name") == "MatMul Relu");
  CHECK(contains(run("tracelet ops nodes.json --skip-runs 5").err, "every run was skipped"));
}

TEST_CASE("ONNX Runtime's kernels on two streams do not nest") {
  write_trace("streams.json", R"(
      {"cat":"Kernel","pid":-1,"tid":-1,"dur":80,"ts":20,"ph":"X","name":"k1","args":{"stream":"7"}},
      {"cat":"Kernel","pid":-1,"tid":-1,"dur":30,"ts":30,"ph":"X","name":"k2","args":{"stream":"8"}})");
  CHECK(row_named(rows_of("tracelet summary streams.json"), "k1").at("self_us") == "80.000");
  CHECK(contains(run("tracelet summary streams.json --by thread").out, "stream 8"));
}

TEST_CASE("a category or an argument that matches nothing is said, with the likeliest first") {
  write_trace("typo.json", span("a", 0, 1, R"(,"cat":"cpu_op,x","args":{"rows":1,"layer":2})") +
                               "," + span("b", 5, 1, R"(,"cat":"kernel")"));
  CHECK(contains(run("tracelet summary typo.json --category cpu_op,Kernel").err,
                 R"(no span has the category "Kernel": there are "kernel")"));
  CHECK(contains(run("tracelet summary typo.json --by arg:layr").err,
                 R"(no span has the argument "layr": there are "layer", "rows")"));
  CHECK(run("tracelet summary typo.json --by arg:layer --category x,kernel").err.empty());
}

TEST_CASE("an event whose time was never set is named") {
  write_trace("stray.json", span("step", 1'615'000'000'000'000, 500) + "," + span("lost", 0, 0));
  for (char const* const line :
       {"summary stray.json", "convert stray.json -o - --from 1ms --to 2ms"}) {
    CHECK(contains(run(std::string("tracelet ") + line).err, R"("lost" has the time 0)"));
  }
  write_trace("long.json", span("start", 0, 1) + "," + span("later", 4'000'000'000, 1) + "," +
                               span("last", 8'000'000'000, 1));
  CHECK(run("tracelet summary long.json").err.empty());
}

TEST_CASE("a trace that starts before 0 is moved for Perfetto") {
  write_trace("early.json", span("build", 0, 200) + "," + span("launch", -75, 75));
  write_trace("moved.json", span("build", 75, 200) + "," + span("launch", 0, 75));
  std::string const expected = run("tracelet convert moved.json -o - --format pftrace").out;
  REQUIRE(contains(expected, "launch"));
  for (char const* const line : {"early.json -o early.pftrace && cat early.pftrace",
                                 "- -o - --format pftrace <early.json"}) {
    result const moved = run(std::string("tracelet convert ") + line);
    CHECK(moved.out == expected);
    CHECK(contains(moved.err, "all count from @-0.000075s"));
  }
}

TEST_CASE("a counter enters a window with the value that it had") {
  auto const sample = [](char const* name, int time, int value) {
    return R"(,{"ph":"C","pid":1,"name":")" + std::string(name) + R"(","ts":)" +
           std::to_string(time) + R"(,"args":{"v":)" + std::to_string(value) + "}}";
  };
  write_trace("levels.json", span("all", 0, 100) + sample("a", 20, 2) + sample("a", 10, 1) +
                                 sample("a", 60, 3) + sample("b", 10, 4) + sample("b", 50, 5));
  auto rows = rows_of("tracelet convert levels.json -o - --from 50us");
  std::erase_if(rows, [](csv_row const& row) { return row.at("name") == "all"; });
  CHECK(column(rows, "name") == "a b a");
  CHECK(column(rows, "ts_us") == "60.000 50.000 50.000");
  CHECK(rows.back().at("args") == R"({"v":2})");
}

TEST_CASE("a process's label is part of its name, also after convert") {
  write_trace(
      "labels.json",
      span("a", 0, 1) + R"(,{"ph":"M","name":"process_labels","pid":1,"args":{"labels":"GPU 0"}},
      {"ph":"M","name":"process_name","pid":1,"args":{"name":"python3"}})");
  CHECK(contains(run("tracelet convert labels.json -o - | tracelet summary - --by process").out,
                 "python3 (GPU 0)"));
}

}  // namespace
