// `record --operators` where no runtime is. tests/runtimes has the real ones.

#include <doctest/doctest.h>

#include "run.hpp"

namespace {

using namespace cli_test;

std::string const record = "tracelet record --operators -o hooked.json -- ";

TEST_CASE("a plain record that gets no trace points to --operators") {
  CHECK(contains(run("tracelet record -o hooked.json -- true").err, "Add --operators"));
}

TEST_CASE("it says that it found no runtime, and still has the program's own spans") {
  result const done = run("mkdir unhooked && cd unhooked && " + record + "example-runtime");
  CHECK(done.status == 0);
  CHECK(contains(done.err, "found no PyTorch, ONNX Runtime or ggml"));
  CHECK(run("ls -A unhooked").out == "hooked.json\n");
}

TEST_CASE("a program that has ggml linked in gets the recipe") {
  write_file("static-ggml", "#!/bin/sh\n# ggml_graph_compute\n");
  CHECK(contains(run("chmod +x static-ggml && " + record + "./static-ggml").err,
                 "-DBUILD_SHARED_LIBS=ON"));
}

TEST_CASE("Python keeps its own sitecustomize and path") {
  run("mkdir -p customized");
  write_file("customized/sitecustomize.py", "own = 'kept'\n");
  std::string const program =
      "python3 -B -c 'import sys, sitecustomize; print(sitecustomize.own, sys.path)'";
  result const plain = run("PYTHONPATH=customized " + program);
  CHECK(plain.out.starts_with("kept"));
  CHECK(run("PYTHONPATH=customized " + record + program).out == plain.out);
}

TEST_CASE("a PyTorch that is not known is refused, and the program runs on") {
  run("mkdir -p future");
  write_file("future/torch.py", "__version__ = '9.1.0'\n");
  result const done =
      run("PYTHONPATH=future " + record + "python3 -B -c 'import torch; print(\"ran\")'");
  CHECK(done.out == "ran\n");
  CHECK(contains(done.err, "the operators of torch are not recorded: this tracelet knows PyTorch"));
  CHECK(contains(done.err, "this is 9.1.0"));
}

}  // namespace
