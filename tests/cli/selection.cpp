// Names, steps, groupings and devices, which all commands take alike.

#include <doctest/doctest.h>

#include <string>

#include "sample.hpp"

namespace {

using namespace cli_test;

TEST_CASE("--where picks spans by an argument, and changes no self time") {
  write_trace("where.json", R"json(
{"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":10,"args":{"rid":20,"user":"x=y","is_hot":false}},
{"ph":"X","name":"b","pid":1,"tid":1,"ts":1,"dur":4,"args":{"rid":21,"shape":[1,2]}},
{"ph":"X","name":"c","pid":1,"tid":1,"ts":20,"dur":3,"args":{"rid":"20","op_name":"mm"}},
{"ph":"X","name":"d","pid":1,"tid":1,"ts":30,"dur":2,"args":{"rid":200,"op_name":"add"}})json");
  auto const names = [](std::string const& where) {
    std::string found = column(rows_of("tracelet summary where.json " + where), "name");
    CHECK(column(rows_of("tracelet convert where.json -o - --flatten " + where), "name") == found);
    CHECK(column(rows_of("tracelet convert where.json -o - " + where), "name") == found);
    return found;
  };
  CHECK(names("--where rid=20") == "a c");
  CHECK(names("--where 'rid = 21' --where rid=200") == "b d");
  CHECK(names("--where rid=20 --where user=x=y") == "a");
  CHECK(names("--where is_hot=false") == "a");
  CHECK(names("--where 'shape=[1,2]'") == "b");
  CHECK(names("--where op_name=add") == "d");
  CHECK(column(rows_of("tracelet summary where.json --where rid=20"), "self_us") == "6.000 3.000");
  CHECK(column(rows_of("tracelet ops where.json --table operators --where rid=20"), "name") ==
        "mm");
  CHECK(contains(run("tracelet summary where.json --where rid=7").err,
                 "no span has the argument rid=7"));
  CHECK(run("tracelet summary where.json --where rid").status == 2);
}

struct torch_trace {
  torch_trace() {
    write_trace("gpu.json", R"json(
{"ph":"X","name":"PyTorch Profiler (0)","cat":"Trace","pid":"Spans","tid":"PyTorch Profiler","ts":0,"dur":5000},
{"ph":"X","name":"train_step","cat":"user_annotation","pid":500,"tid":500,"ts":0,"dur":1000},
{"ph":"X","name":"aten::mm","cat":"cpu_op","pid":500,"tid":500,"ts":100,"dur":500,"tts":7.5,"tdur":90},
{"ph":"X","name":"cudaLaunchKernel","cat":"cuda_runtime","pid":500,"tid":500,"ts":150,"dur":400},
{"ph":"X","name":"train_step","cat":"gpu_user_annotation","pid":0,"tid":7,"ts":600,"dur":300},
{"ph":"X","name":"gemm","cat":"kernel","pid":0,"tid":7,"ts":600,"dur":200},
{"ph":"M","name":"process_labels","pid":0,"tid":0,"args":{"labels":"GPU 0"}})json",
                R"(,"deviceProperties":[{"id":0,"name":"A100"}])");
  }
};

TEST_CASE_FIXTURE(torch_trace,
                  "a device has rows and shares of its own, and the profiler has no share") {
  auto const rows = rows_of("tracelet summary gpu.json");
  CHECK(column(rows, "name") ==
        "train_step cudaLaunchKernel gemm aten::mm train_step PyTorch Profiler (0)");
  CHECK(column(rows, "device") == "false false true false true false");
  CHECK(column(rows, "self_percent") == "50.00 40.00 100.00 10.00 0.00 ");
  CHECK(contains(run("tracelet summary gpu.json").err, "left out of the shares"));
  CHECK(column(rows_of("tracelet diff gpu.json gpu.json --name train_step"), "device") ==
        "false true");
  write_trace("cpu.json", R"({"ph":"X","name":"gemm","cat":"kernel","ts":0,"dur":5})");
  CHECK(!rows_of("tracelet summary cpu.json")[0].contains("device"));
}

TEST_CASE_FIXTURE(torch_trace,
                  "a launch is not its operator's own time, even if it is not selected") {
  CHECK(column(rows_of("tracelet summary gpu.json --category cpu_op,user_annotation"), "self_us") ==
        "500.000 100.000");
  CHECK(column(rows_of("tracelet summary gpu.json --category cpu_op --tree"), "name") ==
        "aten::mm");
}

TEST_CASE_FIXTURE(torch_trace, "thread times and the devices' properties survive a conversion") {
  std::string const json =
      run("tracelet convert gpu.json -o gpu.tracelet && tracelet convert gpu.tracelet -o -").out;
  CHECK(contains(json, R"("tts":7.5,"tdur":90})"));
  CHECK(json.ends_with("},\"deviceProperties\":[{\"id\":0,\"name\":\"A100\"}]}\n"));
  write_trace("halves.json", R"({"ph":"B","name":"a","ts":0,"tts":10},{"ph":"E","ts":9,"tts":14})");
  CHECK(contains(run("tracelet convert halves.json -o -").out, R"("tts":10,"tdur":4)"));
}

TEST_CASE_FIXTURE(sample, "--name picks rows, and changes no self time") {
  CHECK(column(rows_of("tracelet summary t.json --name '[AB]'"), "self_us") == "20.000 20.000");
  CHECK(column(rows_of("tracelet summary t.json --name=-A,-C"), "name") == "B");
  CHECK(column(rows_of("tracelet summary t.json --name B --tree"), "calls") == "0 1");
  CHECK(contains(run("tracelet summary t.json --name a").err,
                 R"(no span has the name "a": there are "A")"));
  CHECK(column(rows_of("tracelet convert t.json --name C -o - | tracelet summary -"), "name") ==
        "C");
  CHECK(run("tracelet convert t.json --name B -o - --format folded").out == "A;B 20000\n");
  CHECK(column(rows_of("tracelet ops '" TRACELET_TEST_DATA
                       "/synthetic_ort_cuda.json' --table kernels --name 'Memcpy*'"),
               "name") == "MemcpyHostToDevice");
}

TEST_CASE_FIXTURE(sample, "--by takes several keys") {
  CHECK(column(rows_of("tracelet summary t.json --by name,arg:n --sort name"), "name") ==
        "A / (none) B / [1,2] C / 3");
  CHECK(column(rows_of("tracelet summary t.json --by thread,category --name C"), "name") ==
        "main (1/1) / x 1/2 / x");
  write_trace(
      "odd.json",
      R"({"ph":"X","name":"a / b","ts":0,"dur":2,"args":{"x,y":"c"}},{"ph":"X","name":"a","ts":5,"dur":1,"args":{"x,y":"b / c"}})");
  CHECK(column(rows_of("tracelet summary odd.json --by name,arg:x,y"), "name") ==
        R"("a / b" / c a / "b / c")");
  CHECK(run("tracelet summary t.json --by name,nme").status == 2);
}

TEST_CASE("steps are our marks, PyTorch's spans or ONNX Runtime's runs") {
  std::string const work =
      R"({"ph":"X","name":"w","ts":1,"dur":5},{"ph":"X","name":"w","ts":11,"dur":2},{"ph":"X","name":"w","pid":9,"ts":21,"dur":1},)";
  auto const spans = [](std::string const& a, std::string const& b, std::string const& c) {
    return R"({"ph":"X","ts":20,"dur":9,"name":")" + c + R"("},{"ph":"X","ts":0,"dur":9,"name":")" +
           a + R"("},{"ph":"X","ts":10,"dur":9,"name":")" + b + "\"}";
  };
  write_trace(
      "marks.json",
      work +
          R"({"ph":"i","name":"step","ts":10,"args":{"step":1}},{"ph":"i","name":"step","ts":20,"args":{"step":2}})");
  write_trace("torch.json", work + spans("ProfilerStep#4", "ProfilerStep#5", "ProfilerStep#6"));
  write_trace("runs.json", work + spans("model_run", "model_run", "model_run"));
  for (std::string const file : {"marks.json", "torch.json", "runs.json"}) {
    CAPTURE(file);
    CHECK(column(rows_of("tracelet summary --by step --name w " + file), "name") ==
          (file == "torch.json" ? "4 5 6" : "0 1 2"));
    CHECK(column(rows_of("tracelet summary --skip-steps 1 --name w " + file), "total_us") ==
          "3.000");
    CHECK(column(rows_of("tracelet convert --skip-steps 2 --name w --flatten -o - " + file),
                 "ts_us") == "21.000");
  }
  write_trace("stepless.json", work + "{}");
  CHECK(contains(run("tracelet summary stepless.json --skip-steps 1").err, "has no steps"));
}

TEST_CASE_FIXTURE(sample, "several files give the same on any number of cores, errors too") {
  write_file("bad1.json", "[1]");
  write_file("cut.json", read_file("t.json").substr(0, 300));
  for (std::string const files :
       {"t.json cut.json t.json cut.json cut.json", "cut.json bad1.json missing.json"}) {
    result const one = run("tracelet summary --jobs 1 " + files),
                 many = run("tracelet summary --jobs 4 " + files);
    CHECK(one.out == many.out);
    CHECK(one.err == many.err);
    CHECK(contains(one.err, "truncated"));
  }
}

TEST_CASE("--top sorts all rows, however many") {
  std::string events = "{}";
  for (int at = 0; at < 9000; ++at) {
    events += R"(,{"ph":"X","name":"n)" + std::to_string(at) + R"(","ts":)" +
              std::to_string(at * 10'000) + R"(,"dur":)" + std::to_string(at + 1) + "}";
  }
  write_trace("many.json", events);
  CHECK(column(rows_of("tracelet summary many.json --top 2"), "name") == "n8999 n8998");
  CHECK(column(rows_of("tracelet summary many.json --top 2 --reverse"), "name") == "n0 n1");
  CHECK(column(rows_of("tracelet summary many.json --top 3 --sort name"), "name") == "n0 n1 n10");
}

TEST_CASE_FIXTURE(sample, "merge keeps the pids if asked, and still keeps threads apart") {
  REQUIRE(run("rm -f kept.json; tracelet merge t.json t.json -o kept.json --keep-pids").status ==
          0);
  CHECK(column(rows_of("tracelet convert kept.json -o - --flatten --name A"), "pid") == "1 1");
  CHECK(row_named(rows_of("tracelet summary kept.json"), "A").at("self_us") == "40.000");
}

}  // namespace
