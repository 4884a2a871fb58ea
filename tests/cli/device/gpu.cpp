#include <doctest/doctest.h>

#include <string>

#include "run.hpp"

namespace {

using namespace cli_test;

std::string span(std::string const& category, std::string const& name, int start, int length,
                 int correlation = 0, int stream = 0) {
  std::string args =
      correlation != 0 ? R"("correlation":)" + std::to_string(correlation) : R"("n":1)";
  if (stream != 0) args += R"(,"device":0,"stream":)" + std::to_string(stream);
  return R"({"ph":"X","cat":")" + category + R"(","name":")" + name + R"(","pid":)" +
         (stream != 0 ? "0" : "9") + R"(,"tid":)" + std::to_string(stream) + R"(,"ts":)" +
         std::to_string(start) + R"(,"dur":)" + std::to_string(length) + R"(,"args":{)" + args +
         "}},";
}

/// In PyTorch's layout, with ROCm's names. The device runs from 100 to 1000.
void write_gpu_steps(std::string const& path, int gemm_us = 100, std::string const& more = "") {
  std::string events =
      span("user_annotation", "ProfilerStep#1", 0, 400) + span("cpu_op", "mm", 10, 50) +
      span("python_function", "wrapper", 15, 40) +
      span("cuda_runtime", "hipLaunchKernel", 20, 30, 1) +
      span("cuda_driver", "inner call", 25, 5, 1) + span("kernel", "gemm", 100, gemm_us, 1, 7) +
      span("cuda_runtime", "hipMemcpyAsync", 70, 20, 2) +
      span("gpu_memcpy", "CopyHostToDevice", 210, 10, 2, 7) +
      span("gpu_user_annotation", "ProfilerStep#1", 100, 900, 0, 7) +
      span("user_annotation", "ProfilerStep#2", 400, 700) + span("cpu_op", "load", 410, 380) +
      span("cpu_op", "reduce", 800, 50) + span("cuda_runtime", "hipLaunchKernel", 810, 10, 3) +
      span("kernel", "ncclDevKernel_AllReduce", 850, 100, 3, 8) +
      span("kernel", "from a graph", 900, 100, 4, 7) +
      span("cuda_runtime", "hipDeviceSynchronize", 860, 150, 5) +
      span("cuda_sync", "Context Sync", 860, 150, 5, 7);
  events.pop_back();
  write_trace(path, events, more);
}

/// Those of whole microseconds lose their decimals.
std::string whole(std::string text) {
  for (std::size_t at = 0; (at = text.find(".000")) != std::string::npos;) text.erase(at, 4);
  return text;
}

std::string figures(csv_row const& row, std::vector<std::string> const& keys) {
  std::string text;
  for (std::string const& key : keys) text += (text.empty() ? "" : " ") + row.at(key);
  return whole(text);
}

std::vector<std::string> const times = {"span_us",   "busy_us",          "idle_us",   "compute_us",
                                        "memory_us", "communication_us", "overlap_us"};

TEST_CASE("gpu splits a device's time, and books it to what launched it") {
  write_gpu_steps("steps.json");
  auto const table = [](std::string const& key) {
    return rows_of("tracelet gpu steps.json --table " + key);
  };
  CHECK(figures(table("time").at(0), times) == "900 260 640 200 10 100 50");
  CHECK(figures(row_named(table("idle"), "GPU 0, stream 7"),
                {"host_wait_us", "kernel_wait_us", "other_us", "longest_us", "at_us", "host"}) ==
        "0 10 680 680 220 load in ProfilerStep#2");
  CHECK(column(table("operators"), "name") == "mm reduce (no launch) ProfilerStep#1");
  CHECK(whole(column(table("annotations"), "total_us")) == "110 100 100");
  CHECK(figures(row_named(table("launches"), "gemm"), {"shorter", "max_delay_us", "launch"}) ==
        "0 50 hipLaunchKernel");
  CHECK(row_named(table("launches"), "CopyHostToDevice").at("shorter") == "1");
  CHECK(figures(table("syncs").at(0), {"name", "total_us", "in_annotation"}) ==
        "hipDeviceSynchronize 150 ProfilerStep#2");
  CHECK(run("tracelet gpu steps.json")
            .out.starts_with("The GPU was idle 71% of the time, mostly waiting for the host."));
}

TEST_CASE("gpu takes the usual selections") {
  write_gpu_steps("steps.json");
  auto const time = [](std::string const& options) {
    return figures(rows_of("tracelet gpu steps.json --table time " + options).at(0), times);
  };
  CHECK(time("--skip-steps 1") == "150 150 0 100 0 100 50");
  CHECK(time("--from 150us --to 215us") == "65 55 10 50 5 0 0");
  CHECK(time("--name 'gemm,nccl*'") == "850 200 650 100 0 100 0");
  CHECK(time("--category gpu_memcpy") == "10 10 0 0 10 0 0");
  CHECK(contains(run("tracelet gpu steps.json --from 1h").err, "no device activity is selected"));
  CHECK(contains(run("tracelet gpu steps.json --name nothing").out,
                 "No device activity is selected"));
}

TEST_CASE("gpu gives a row to each rank, whether or not they were merged") {
  write_gpu_steps("a.json", 100, R"(,"distributedInfo":{"rank":0})");
  write_gpu_steps("b.json", 50, R"(,"distributedInfo":{"rank":1})");
  REQUIRE(run("tracelet merge a.json b.json -o both.json").status == 0);
  for (std::string const files : {"a.json b.json", "both.json"}) {
    auto const rows = rows_of("tracelet gpu --table time " + files);
    CHECK(column(rows, "name") == "rank 0, GPU 0 rank 1, GPU 0");
    CHECK(whole(column(rows, "busy_us")) == "260 210");
    CHECK(
        whole(row_named(rows_of("tracelet gpu --table operators " + files), "mm").at("total_us")) ==
        "150");
  }
}

TEST_CASE("gpu reads ONNX Runtime's kernels, and refuses a trace without any") {
  CHECK(whole(row_named(rows_of("tracelet gpu '" TRACELET_TEST_DATA
                                "/synthetic_ort_cuda.json' --table operators"),
                        "MatMul")
                  .at("total_us")) == "903");
  write_trace("host.json", R"({"ph":"X","cat":"kernel","name":"a loop of ours","ts":0,"dur":5})");
  for (std::string const command : {"gpu", "summary --device-time"}) {
    result const refused = run("tracelet " + command + " host.json");
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, "host.json: there is no device activity"));
  }
}

TEST_CASE("gpu follows the arrows of our own tracks, in every format") {
  REQUIRE(
      run("TRACELET_OUTPUT=fed.json example-feeder && tracelet convert fed.json -o fed.tracelet && "
          "tracelet convert fed.tracelet -o fed.pftrace")
          .status == 0);
  for (std::string const file : {"fed.json", "fed.tracelet", "fed.pftrace"}) {
    CAPTURE(file);
    std::vector<std::string> const keys = {"name", "calls", "total_us"};
    CHECK(figures(rows_of("tracelet gpu --table operators " + file).at(0), keys) ==
          "matmul 10 10000");
    CHECK(figures(rows_of("tracelet gpu --table annotations " + file).at(0), keys) ==
          "layer 10 10000");
    CHECK(whole(rows_of("tracelet gpu --table idle " + file).at(0).at("kernel_wait_us")) == "0");
    CHECK(row_named(rows_of("tracelet summary " + file), "sgemm").at("device") == "true");
  }
}

TEST_CASE("gpu tells apart siblings that overlap a little, and kernels that start together") {
  write_trace("close.json", R"(
    {"ph":"X","name":"first","tid":1,"ts":0,"dur":101,"flow_out":true,"bind_id":1},
    {"ph":"X","name":"second","tid":1,"ts":100,"dur":100,"flow_out":true,"bind_id":2},
    {"ph":"X","name":"k","tid":2000000000,"ts":300,"dur":20,"flow_in":true,"bind_id":1},
    {"ph":"X","name":"k","tid":2000000000,"ts":300,"dur":10,"flow_in":true,"bind_id":2})");
  CHECK(column(rows_of("tracelet gpu close.json --table annotations"), "name") == "first second");
}

TEST_CASE("what PyTorch only draws on a stream adds nothing to a device's time") {
  write_gpu_steps("steps.json");
  CHECK(whole(row_named(rows_of("tracelet summary steps.json --by category"), "gpu_user_annotation")
                  .at("self_us")) == "0");
  CHECK(whole(row_named(rows_of("tracelet summary steps.json --by process"), "0").at("total_us")) ==
        "310");
}

TEST_CASE("--device-time counts each span's kernels, in summary, diff and the report") {
  write_gpu_steps("steps.json");
  write_gpu_steps("quick.json", 10);
  auto const rows = rows_of("tracelet summary steps.json --device-time");
  CHECK(figures(row_named(rows, "ProfilerStep#1"), {"calls", "total_us", "self_us"}) == "1 110 0");
  CHECK(whole(row_named(rows, "mm").at("total_us")) == "100");
  CHECK(whole(row_named(rows, "(no launch)").at("total_us")) == "100");
  CHECK(whole(column(rows_of("tracelet summary steps.json --device-time --by step"), "self_us")) ==
        "200 110");
  CHECK(
      column(rows_of("tracelet summary steps.json --device-time --skip-steps 1 --name 'mm,reduce'"),
             "name") == "reduce");
  CHECK(whole(row_named(rows_of("tracelet summary steps.json --device-time --by name,arg:n"),
                        "mm / 1")
                  .at("total_us")) == "100");
  CHECK(figures(row_named(rows_of("tracelet diff quick.json steps.json --device-time"), "mm"),
                {"base_typical_us", "new_typical_us"}) == "10 100");
  CHECK(contains(run("tracelet report steps.json --device-time -o -").out, "--device-time"));
}

}  // namespace
