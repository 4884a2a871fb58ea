// Options and subcommands used together, and slips that must not cost a trace.

#include <doctest/doctest.h>

#include <string>

#include "run.hpp"

namespace {

using namespace cli_test;

std::string span(std::string const& name, int ts, int dur, std::string const& more = "") {
  return R"({"ph":"X","name":")" + name + R"(","ts":)" + std::to_string(ts) + R"(,"dur":)" +
         std::to_string(dur) + more + "},";
}

std::string of_rank(int rank) {
  return R"(,"distributedInfo":{"rank":)" + std::to_string(rank) + "}";
}

void require_refusal(std::string const& line, std::string const& cause) {
  result const refused = run(line);
  CHECK_MESSAGE(refused.status == 2, line);
  CHECK_MESSAGE(contains(refused.err, cause), refused.err);
}

TEST_CASE("folded stacks of a window hold only the time in it") {
  write_trace("a.json", span("main", 0, 1000) + span("early", 0, 150) + span("work", 150, 800));
  CHECK(run("tracelet convert a.json -o - --format folded --from 100us --to 300us").out ==
        "main;early 50000\nmain;work 150000\n");
}

TEST_CASE("warm-up is skipped in each process, and for each value of the argument") {
  std::string const conv = R"(,"cat":"Node","args":{"op_name":"Conv"})";
  write_trace("r0.json",
              span("model_run", 0, 90) + span("conv", 0, 90, conv) + span("model_run", 100, 30) +
                  span("conv", 100, 30, conv),
              of_rank(0));
  write_trace("r1.json",
              span("model_run", 1, 99) + span("conv", 1, 99, conv) + span("model_run", 101, 20) +
                  span("conv", 101, 20, conv),
              of_rank(1));
  REQUIRE(run("tracelet merge r0.json r1.json -o both.json").status == 0);
  csv_row const row = row_named(rows_of("tracelet summary both.json --skip 1"), "conv");
  CHECK(row.at("total_us") == "50.000");
  CHECK(row.at("slowest_rank") == "0");
  CHECK(column(rows_of("tracelet ops both.json --skip-runs 1 --table nodes"), "total_us") ==
        "50.000");

  std::string const first = R"(,"args":{"id":1})", second = R"(,"args":{"id":2})";
  write_trace("ids.json", span("l", 0, 9, first) + span("l", 10, 9, second) +
                              span("l", 20, 2, first) + span("l", 30, 1, second));
  CHECK(column(rows_of("tracelet summary ids.json --by arg:id --skip 1"), "total_us") ==
        "2.000 1.000");
}

TEST_CASE("a rank without any selected span is still in the spread") {
  write_trace("r0.json", span("kernel", 0, 10, R"(,"cat":"gpu")"), of_rank(0));
  write_trace("r1.json", span("idle", 0, 10), of_rank(1));
  REQUIRE(
      run("rm -f job-rank0-1.json; tracelet merge r0.json r1.json -o job-rank0-1.json").status ==
      0);
  for (std::string const files : {"r0.json r1.json", "job-rank0-1.json"}) {
    CHECK(column(rows_of("tracelet summary --category gpu " + files), "spread_percent") ==
          "100.00");
  }
}

TEST_CASE("the gate refuses an incomplete trace, also once it is merged or converted") {
  std::string const work = span("work", 0, 10) + span("work", 20, 10);
  write_trace("base.json", work);
  write_trace("killed.json", work, R"(,"otherData":{"unfinished_run":true})");
  write_trace("timeless.json", work + R"({"ph":"X","name":"work","ts":40})");
  for (std::string const file : {"killed.json", "timeless.json"}) {
    for (std::string const copy : {"cat ", "tracelet convert -o - ", "tracelet merge -o - "}) {
      require_refusal(copy + file + " | tracelet diff base.json - --fail-above 10",
                      "--allow-incomplete");
    }
  }
  write_trace("spanless.json", "");
  require_refusal(
      "mkdir -p runs; cp base.json spanless.json runs; tracelet diff base.json runs --fail-above "
      "10",
      "spanless.json: the trace has no spans");
}

TEST_CASE("a folder's run in several formats counts once") {
  write_trace("a.json", span("work", 0, 10));
  REQUIRE(run("mkdir -p copies; cp a.json copies/2.json; for s in json json.gz tracelet; do "
              "tracelet convert a.json -o copies/1.$s; done")
              .status == 0);
  CHECK(column(rows_of("tracelet summary copies"), "calls") == "2");
  CHECK(contains(run("tracelet diff copies copies").out, "Runs: 2 base, 2 new"));
}

TEST_CASE("diff matches threads by their names") {
  for (int const id : {1, 2}) {
    std::string const ids = R"(,"pid":)" + std::to_string(id) + R"(,"tid":)" + std::to_string(id);
    write_trace(std::to_string(id) + ".json",
                span("work", 0, 10 * id, ids) +
                    R"({"ph":"M","name":"thread_name","args":{"name":"io"})" + ids + "}");
  }
  auto const rows = rows_of("tracelet diff 1.json 2.json --by thread");
  CHECK(column(rows, "name") == "io");
  CHECK(column(rows, "change_percent") == "100.00");
}

std::string logged(int ts, std::string const& tensor) {
  return R"({"ph":"i","name":"x","ts":)" + std::to_string(ts) +
         R"(,"args":{"tensor":{"shape":[1],)" + tensor + "}}},";
}

std::string token(std::string const& id) {
  return R"("dtype":"i64","nan":0,"inf":0,"min":)" + id + R"(,"max":)" + id + R"(,"mean":)" + id;
}

TEST_CASE("tensors gives only the all-clear that it has earned") {
  write_trace("shape.json", logged(0, R"("dtype":"f32")"));
  CHECK(contains(run("tracelet tensors shape.json shape.json").out, "no value was recorded"));
  CHECK(run("tracelet tensors shape.json ''").status == 2);
  write_trace("a.json", logged(0, token("128000")));
  write_trace("b.json", logged(0, token("128001")));
  CHECK(run("tracelet tensors a.json b.json").status == 1);
  CHECK(run("tracelet tensors a.json b.json --atol 1").status == 0);
}

TEST_CASE("tensors of merged processes without ranks match in the merge's order") {
  write_trace("a.json", logged(5, token("1")));
  write_trace("early.json", logged(1, token("2")));
  write_trace("late.json", logged(9, token("2")));
  CHECK(run("tracelet merge a.json early.json -o one.json && tracelet merge a.json late.json -o "
            "two.json && tracelet tensors one.json two.json")
            .status == 0);
}

TEST_CASE("an output replaces neither an input nor a rank's trace, and keeps a file private") {
  write_trace("t-rank0.json", span("work", 0, 10));
  std::string const before = read_file("t-rank0.json");
  write_file("t-rank1.json", before);
  require_refusal("tracelet merge -o t-rank?.json", "one rank's trace");
  require_refusal("tracelet convert t-rank0.json -o ./t-rank0.json --format csv", "is an input");
  CHECK(read_file("t-rank0.json") == before);
  CHECK(run("touch own.json; chmod 600 own.json; tracelet convert t-rank0.json -o own.json; ls -l "
            "own.json")
            .out.starts_with("-rw------- "));
}

TEST_CASE("an empty result or a mistyped subcommand is explained") {
  write_trace("a.json", span("conv", 0, 10, R"(,"args":{"op_name":"Conv"})"));
  CHECK(contains(run("tracelet convert a.json -o - --from 1s").err, "no event is in the window"));
  CHECK(contains(run("tracelet summary a.json --skip 1").err, "every call was skipped"));
  CHECK(contains(run("tracelet ops a.json --table kernels").err, "no rows"));
  require_refusal("tracelet sumary a.json", "sumary is not a subcommand");
}

TEST_CASE("a name cannot turn the direction of the text behind it") {
  write_trace("a.json", span(R"(a\u202eb\u202f)", 0, 10));
  CHECK(contains(run("tracelet summary a.json").out, "a\\xe2\\x80\\xaeb\u202f\n"));
}

}  // namespace
