#include <doctest/doctest.h>

#include <string>

#include "run.hpp"

namespace {

using namespace cli_test;

std::string const cuda = "tracelet ops '" TRACELET_TEST_DATA "/synthetic_ort_cuda.json' ";

TEST_CASE("a kernel that two operators share is booked to each") {
  auto const rows = rows_of(cuda + "--table kernel-operators");
  CHECK(column(rows, "name") == "MatMul (MemcpyHostToDevice) Mul Add Cast");
  CHECK(column(rows, "total_us") == "903.000 123.000 93.000 63.000 6.000");
}

TEST_CASE("--by shape splits operators, whatever their producer calls a shape") {
  auto const op = [](int time, std::string const& args) {
    return R"({"name":"mm","cat":"cpu_op","ph":"X","pid":1,"tid":1,"ts":)" + std::to_string(time) +
           R"(,"dur":)" + std::to_string(time / 10) + R"(,"args":{)" + args + "}}";
  };
  write_trace("shapes.json", op(10, R"("shape":[[2,3],[3]])") + "," +
                                 op(20, R"("Input Dims":[[2,3],[3]])") + "," +
                                 op(40, R"("shape":[[8]],"layer":1)") + "," + op(50, ""));
  auto const rows = rows_of("tracelet ops shapes.json --by shape");
  CHECK(column(rows, "name") == "mm mm / [[8]] mm / [[2,3],[3]]");
  CHECK(column(rows, "total_us") == "5.000 4.000 3.000");
  CHECK(column(rows_of("tracelet ops shapes.json --by arg:layer"), "name") == "mm mm / 1");
  CHECK(contains(run(cuda + "--by shape").err, "record --shapes"));
  CHECK(run(cuda + "--by size").status == 2);

  // With neither nodes nor providers, the other tables would say the same again.
  std::string const shown = run("tracelet ops shapes.json").out;
  CHECK(contains(shown, "mean kernel"));
  CHECK(!contains(shown, "provider"));
}

TEST_CASE("runs can be skipped") {
  CHECK(row_named(rows_of(cuda + "--table nodes --skip-runs 1"), "mm").at("total_us") == "617.000");
  CHECK(row_named(rows_of(cuda + "--table kernels --skip-runs 2"), "sgemm").at("calls") == "1");
  CHECK(contains(run(cuda + "--skip-runs 3").err, "skipping 3 of 3 runs leaves none"));
}

TEST_CASE("without --table, all come, in one CSV table or one JSON object") {
  CHECK(contains(column(rows_of(cuda), "table"),
                 "providers kernels kernels kernels kernel-operators"));
  std::string const json = run(cuda + "--format json").out;
  CHECK(json.starts_with("{\"nodes\":[\n{\"name\":\"mm\",\"calls\":3,\"total_us\":924.000,"));
  CHECK(contains(json, "\n],\n\"top-nodes\":[\n"));
}

TEST_CASE("fences take time but are no calls, and any provider will do") {
  write_file("fence.json", R"([
{"ph":"X","cat":"Node","name":"n_fence_before","ts":0,"dur":1,"args":{"op_name":"Add"}},
{"ph":"X","cat":"Node","name":"n_kernel_time","ts":1,"dur":7,"args":{"op_name":"Add","provider":"QNNExecutionProvider"}},
{"ph":"X","cat":"Node","name":"n_fence_after","ts":8,"dur":2,"args":{"op_name":"Add"}}])");
  auto const row = [](std::string const& options) {
    return rows_of("tracelet ops fence.json " + options).at(0);
  };
  CHECK(row("--table nodes").at("calls") == "1");
  CHECK(row("--table nodes").at("total_us") == "10.000");
  CHECK(row("--table nodes --kernel-time-only").at("total_us") == "7.000");
  CHECK(row("--table operators").at("fence_us") == "3.000");
  CHECK(row("--table providers").at("provider") == "QNN");
}

TEST_CASE("any trace whose spans carry op_name will do") {
  write_file("own.json", R"([
{"ph":"X","name":"node","ts":0,"dur":50,"args":{"op_name":"Conv"}},
{"ph":"B","name":"node","ts":50,"args":{"op_name":"Relu"}},{"ph":"E","ts":52},
{"ph":"X","name":"node","ts":60,"dur":5,"args":{"op_name":"Conv"}},
{"ph":"b","name":"node","ts":60,"id":1,"args":{"op_name":"Conv"}},{"ph":"e","ts":70,"id":1}])");
  CHECK(column(rows_of("tracelet ops own.json --table operators"), "total_us") == "55.000 2.000");
  CHECK(column(rows_of("tracelet ops own.json --table nodes --skip-runs 1"), "total_us") ==
        "5.000");
  CHECK(contains(run("tracelet ops own.json").err, "left out"));
}

}  // namespace
