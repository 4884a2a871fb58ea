#include <doctest/doctest.h>

#include "run.hpp"

namespace {

using namespace cli_test;

/// Leaves run.json. Whatever is recorded, the model must compute the same.
void execute(std::string const& words = "", std::string const& settings = "",
             std::string const& program = "executorch-program") {
  result const done = run("rm -f run*; TRACELET_OUTPUT=run.json " + settings + " " + program +
                          " '" MODEL "' " + words);
  REQUIRE_MESSAGE(done.status == 0, done.err);
  CHECK(done.out == "24\n");
}

std::vector<csv_row> spans(std::string const& file = "run.json") {
  return parse_csv(run("tracelet convert " + file + " --flatten -o -").out);
}

std::vector<csv_row> where(std::vector<csv_row> rows, std::string const& key,
                           std::string const& value) {
  std::erase_if(rows, [&](csv_row const& row) { return row.at(key) != value; });
  return rows;
}

std::string parent_of(std::vector<csv_row> const& all, csv_row const& span) {
  return column(where(all, "span_id", span.at("parent_id")), "name");
}

std::vector<csv_row> nodes(std::string const& file = "run.json") {
  return rows_of("tracelet ops --table nodes " + file);
}

int lines_with(std::string const& pattern) {
  return std::stoi(run("grep -c '" + pattern + "' run.json").out);
}

void check_operators() {
  std::vector<csv_row> const found = nodes();
  CHECK(column(found, "name") ==
        "mm.out relu.out test::negate.out OPERATOR_CALL DELEGATE_CALL "
        "Add (ND) #1 Add (ND) #2 DELEGATE_EVENT copy");
  CHECK(column(found, "calls") == "5 10 5 5 5 5 5 5 5");
  CHECK(column(found, "provider") ==
        "CPU CPU CPU CPU delegate delegate delegate delegate delegate");
  CHECK(lines_with("unfinished") == 0);
}

TEST_CASE("each operator counts once, by its own name, under its method") {
  execute();
  check_operators();
  std::vector<csv_row> const all = spans();
  CHECK(column(where(all, "name", "OPERATOR_CALL"), "arg.id") == "3 3 3 3 3");
  CHECK(column(where(where(all, "name", "relu.out"), "step", "0"), "arg.id") == "1 5");
  for (csv_row const& span : where(all, "arg.provider", "CPU"))
    CHECK(parent_of(all, span) == "Method::execute");
  CHECK(parent_of(all, row_named(all, "Method::init")) == "Program::load_method");
  CHECK(row_named(rows_of("tracelet ops --table operators run.json"), "Add (ND)").at("calls") ==
        "10");
  CHECK(lines_with("tensor") == 0);
}

TEST_CASE("a file without RTTI and exceptions records the same") {
  execute("", "", "executorch-bare-program");
  check_operators();
}

TEST_CASE("a delegate's late times nest in its call, and keep their lengths") {
  for (char const* const ticks : {"", "coarse"}) {
    CAPTURE(ticks);
    execute(ticks);
    std::vector<csv_row> const all = spans();
    for (char const* const name : {"Add (ND) #1", "Add (ND) #2", "DELEGATE_EVENT", "copy"}) {
      CHECK(where(all, "name", name).size() == 5);
      for (csv_row const& span : where(all, "name", name))
        CHECK(parent_of(all, span) == "DELEGATE_CALL");
    }
    CHECK(std::stod(row_named(all, "Add (ND) #2").at("dur_us")) == doctest::Approx(200));
    CHECK(row_named(all, "DELEGATE_EVENT").at("arg.id") == "70");

    csv_row const overlapping = row_named(all, "transfer");
    CHECK(overlapping.at("thread") == "ExecuTorch delegate");
    CHECK(std::stod(overlapping.at("dur_us")) == doctest::Approx(150));
    CHECK(column(rows_of("tracelet ops --table kernels run.json"), "name") == "transfer");
  }
}

TEST_CASE("each execution is a step") {
  for (char const* const words : {"", "outputs", "stepwise", "fail"}) {
    CAPTURE(words);
    execute(words);
    CHECK(column(where(spans(), "name", "mm.out"), "step") == "0 1 2 3 4");
    CHECK(lines_with(R"("name":"step")") == 5);
  }
  execute("stepless");
  check_operators();
  CHECK(lines_with(R"("name":"step")") == 0);
}

TEST_CASE("a method that runs one instruction at a time has the same operators") {
  execute("stepwise");
  check_operators();
}

TEST_CASE("the switch, filters and schedule apply to operators") {
  execute("outputs", "TRACELET=off");
  CHECK(run("ls run*").status != 0);

  execute("outputs", "TRACELET_FILTER='relu*,Add*'");
  CHECK(column(nodes(), "name") == "relu.out Add (ND) #1 Add (ND) #2");
  std::vector<csv_row> const tensors = rows_of("tracelet tensors run.json");
  CHECK(tensors.size() == 10);
  CHECK(where(tensors, "name", "relu.out").size() == 10);

  execute("", "TRACELET_FILTER=id:2..4");
  CHECK(column(nodes(), "name") == "test::negate.out OPERATOR_CALL");

  execute("category", "TRACELET_FILTER=model");
  check_operators();

  for (char const* const words : {"", "outputs"}) {
    execute(words, "TRACELET_SCHEDULE=skip=1,active=2,repeat=1");
    CHECK(column(nodes("run-n1.json"), "calls") == "2 4 2 2 2 2 2 2 2");
    CHECK(column(where(spans("run-n1.json"), "name", "Method::execute"), "step") == "1 2");
  }
  CHECK(column(where(rows_of("tracelet tensors run-n1.json"), "name", "output"), "step") == "1 2");
}

TEST_CASE("outputs are logged by their operators' names, and give them shapes") {
  execute("outputs");
  check_operators();
  std::vector<csv_row> const first = where(rows_of("tracelet tensors run.json"), "step", "0");
  CHECK(column(first, "name") ==
        "mm.out relu.out test::negate.out inner both both DELEGATE_EVENT "
        "scale DELEGATE_CALL DELEGATE_CALL relu.out output");
  CHECK(column(first, "mean") == "0 3 -3 3 -3 3 5 0.5 -3 3 3 3");
  CHECK(row_named(first, "mm.out").at("dtype") == "f32");
  CHECK(lines_with("is_fused.*true") == 5);
  CHECK(column(where(spans(), "name", "mm.out"), "arg.shape") == "[2,4] [2,4] [2,4] [2,4] [2,4]");
}

TEST_CASE("allocators are counters") {
  execute();
  CHECK(lines_with(R"("name":"temporary".*"live":96,)") >= 5);
  CHECK(lines_with(R"("name":"method".*"live":[1-9])") > 5);
  for (std::string const name : {"temporary", "method"})
    CHECK(contains(run("grep '\"name\":\"" + name + "\"' run.json | tail -1").out, R"("live":0,)"));
}

TEST_CASE("what a failure leaves open is marked, and does not hold later executions") {
  execute("fail");
  std::vector<csv_row> const all = spans();
  CHECK(column(where(all, "arg.tracelet.unfinished", "true"), "name") == "copy Method::execute");
  CHECK(column(where(all, "name", "Method::execute"), "depth") == "0 0 0 0 0");
}

TEST_CASE("direct calls may overlap, end twice or nest too deeply") {
  execute("direct");
  CHECK(lines_with(R"("allocator":"arena","bytes":64)") == 1);
  CHECK(lines_with(R"("bytes":8)") == 1);
  std::vector<csv_row> const all = spans();
  CHECK(row_named(all, "first").at("async") == "true");
  CHECK(row_named(all, "second").at("arg.tracelet.unfinished").empty());
  CHECK(where(all, "name", "deep").size() == 16);
  CHECK(lines_with(R"("dropped_events":4,)") == 1);
  CHECK(column(where(all, "name", "Method::execute"), "depth") == "0 0 0 0 0");
}

TEST_CASE("a null tracer records nothing, and an image has late spans on a track") {
  execute("null outputs direct");
  CHECK(run("ls run*").status != 0);

  execute("image");
  CHECK(column(nodes("run.image"), "name") ==
        "mm.out relu.out test::negate.out DELEGATE_CALL copy");
  CHECK(row_named(spans("run.image"), "Add (ND) #2").at("thread") == "ExecuTorch");
}

TEST_CASE("slowest, diff and report read the trace") {
  execute();
  run("mv run.json base.json");
  execute("slow");
  CHECK(rows_of("tracelet slowest run.json Method::execute").at(0).at("path") ==
        "Method::execute > DELEGATE_CALL > Add (ND) #1");
  std::vector<csv_row> const changes =
      parse_csv(run("tracelet diff base.json run.json --format csv").out);
  CHECK(std::stod(row_named(changes, "Add (ND) #1").at("self_change_us")) ==
        doctest::Approx(299'700));
  CHECK(run("tracelet report run.json -o run.html").status == 0);
  CHECK(contains(read_file("run.html"), "mm.out"));
}

}  // namespace
