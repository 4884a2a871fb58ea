#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <set>
#include <string>

#include "run.hpp"

namespace {

using namespace cli_test;

/// Runs the example runtime for layers 10 to 19 and steps 100 to 110.
void record(std::string const& path, std::string const& detail, std::string const& fault = "") {
  result const done =
      run("TRACELET_FILTER=id:10..20 TRACELET_SCHEDULE=skip=100,active=11,repeat=1 "
          "TRACELET_TENSORS=" +
          detail + " TRACELET_OUTPUT=" + path + " example-runtime " + fault);
  REQUIRE_MESSAGE(done.status == 0, done.err);
}

std::set<std::string> distinct(std::vector<csv_row> const& rows, std::string const& key) {
  std::set<std::string> all;
  for (csv_row const& row : rows) all.insert(row.at(key));
  return all;
}

/// Copies the files of version 1, which every release must read, to old.json.
struct stored_tensors {
  stored_tensors() {
    REQUIRE(run("cp '" TRACELET_TEST_DATA "/tensors-v1.json' old.json && cp '" TRACELET_TEST_DATA
                "/tensors-v1.json.tensors' old.json.tensors")
                .status == 0);
  }
};

TEST_CASE("the environment alone selects the runtime's layers, steps and detail") {
  for (std::string const detail : {"data", "statistics", "shape"}) {
    record("run{n}.json", detail);
    auto const rows = rows_of("tracelet tensors run1.json");
    REQUIRE(rows.size() == 110);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      CHECK(rows[at].at("id") == std::to_string(10 + at % 10));
      CHECK(rows[at].at("step") == std::to_string(100 + at / 10));
      CHECK(rows[at].at("occurrence") == std::to_string(at / 10));
    }
    CHECK(distinct(rows, "detail") == std::set{detail});
    CHECK(row_named(rows_of("tracelet summary run1.json"), "matmul").at("calls") == "33");
  }
}

TEST_CASE("tensors points at the layer that was broken") {
  record("good{n}.json", "data");
  record("again{n}.json.gz", "data");
  CHECK(run("tracelet tensors good1.json again1.json.gz").status == 0);

  record("bad{n}.json", "data", "--break 13");
  result const found = run("tracelet tensors good1.json bad1.json");
  CHECK(found.status == 1);
  CHECK(contains(found.out, "First past the tolerance: gelu, id 13, occurrence 0, step 100"));
  CHECK(!contains(found.out, "statistics"));
  CHECK(run("tracelet tensors good1.json bad1.json --atol 100").status == 0);
  CHECK(run("tracelet tensors good1.json bad1.json --filter id:0..13").status == 0);

  record("rough{n}.json", "statistics", "--break 15");
  result const rough = run("tracelet tensors good1.json rough1.json --format csv");
  CHECK(contains(rough.err, "First past the tolerance: matmul, id 15, occurrence 0"));
  CHECK(contains(rough.err, "statistics only (min, max and mean), for want of data: 110"));
  CHECK(distinct(parse_csv(rough.out), "mse") == std::set<std::string>{""});

  record("nan{n}.json", "statistics", "--nan 17");
  for (std::string const files : {"nan1.json", "good1.json nan1.json", "nan1.json nan1.json"}) {
    result const nan = run("tracelet tensors " + files);
    CHECK(nan.status == 1);
    CHECK(contains(nan.out, "First NaN: layer_norm, id 17, occurrence 0, step 100"));
  }
}

TEST_CASE("tensors without a match, or of another shape, are differences") {
  auto const logged = [](std::string const& name, std::string const& shape) {
    return R"({"ph":"i","ts":1,"name":")" + name + R"(","args":{"tensor":{"dtype":"f32","shape":)" +
           shape + "}}},";
  };
  write_file("a.json", "[" + logged("x", "[2,3]") + logged("y", "[1]") + logged("y", "[1]") + "]");
  write_file("b.json", "[" + logged("z", "[]") + logged("y", "[1]") + logged("x", "[3,2]") + "]");
  write_file("c.json", "[" + logged("w", "[-1]") + "]");
  result const found = run("tracelet tensors a.json b.json --format csv");
  CHECK(found.status == 1);
  CHECK(column(parse_csv(found.out), "verdict") == "other shape ok missing extra");
  CHECK(contains(found.err, "Compared by shape only: 2"));
  CHECK(contains(run("tracelet tensors a.json c.json").err, "have no tensor in common"));
  CHECK(contains(run("tracelet tensors c.json").err, "invalid view: 1"));
  CHECK(contains(run("tracelet tensors a.json --extract out").err, "TRACELET_TENSORS=data"));
  CHECK(contains(run("tracelet tensors a.json --filter id:5..2").err, "bad pattern 'id:5..2'"));
  CHECK(contains(run("tracelet tensors a.json none.json").err, "none.json: No such file"));
}

TEST_CASE("logged numbers count as tensors, and hostile names stay in the folder") {
  REQUIRE(run("printf abcd >bytes; echo '../../up 8 0 1 4 1 loss 0.5 loss nan' | "
              "TRACELET_TENSORS=data TRACELET_OUTPUT=loss.json log-tensors bytes")
              .status == 0);
  result const found = run("tracelet tensors loss.json --extract npy >&2; ls npy");
  CHECK(contains(found.err, "First NaN: loss, occurrence 1"));
  CHECK(found.out == "0-_._.__up.npy\n1-loss.npy\n2-loss.npy\n");
}

TEST_CASE_FIXTURE(stored_tensors, "a side file of version 1 is read") {
  auto const rows = rows_of("tracelet tensors old.json --extract old");
  CHECK(column(rows, "shape") == "[2,3] [3,2] [2100]");
  CHECK(read_file(rows.at(0).at("file")).substr(128) == "abcdef");
  CHECK(read_file(rows.at(1).at("file")).substr(128) == "adbecf");
  CHECK(read_file(rows.at(2).at("file")).substr(128) == std::string(2100, 'b'));
}

TEST_CASE_FIXTURE(stored_tensors, "convert and merge carry the data along") {
  for (std::string const line :
       {"tracelet convert old.json -o 1.tracelet.gz && tracelet convert 1.tracelet.gz -o new.json",
        "tracelet convert old.json -o - --format tracelet | tracelet convert - -o new.json",
        "tracelet convert old.json -o new.json --to 1s", "tracelet merge old.json -o new.json"}) {
    REQUIRE(run("rm -f new.json*; " + line).status == 0);
    CHECK(column(rows_of("tracelet tensors old.json new.json"), "compared") == "data data data");
  }
  REQUIRE(run("tracelet merge old.json old.json -o two.json").status == 0);
  CHECK(distinct(rows_of("tracelet tensors two.json"), "detail") == std::set<std::string>{"data"});
  CHECK(contains(run("tracelet convert old.json -o -").err, "tensors' data is left out"));
}

TEST_CASE_FIXTURE(stored_tensors, "a bad side file leaves the statistics, and a note") {
  std::string const whole = read_file("old.json.tensors");
  auto const changed = [&](std::size_t at) { return std::string(whole).replace(at, 1, "\x7f"); };
  struct {
    std::string bytes, note, details;
  } const cases[] = {{whole.substr(0, whole.size() - 1), "cut off", "data data statistics"},
                     {whole.substr(0, 50), "cut off", "data statistics statistics"},
                     {changed(39), "cut off", "statistics statistics statistics"},
                     {changed(23), "belongs to another trace", "statistics statistics statistics"},
                     {changed(8), "needs a newer tracelet", "statistics statistics statistics"},
                     {"", "not a file of tensors", "statistics statistics statistics"}};
  for (auto const& [bytes, note, details] : cases) {
    write_file("old.json.tensors", bytes);
    result const done = run("tracelet tensors old.json --format csv");
    CHECK(contains(done.err, note));
    CHECK(column(parse_csv(done.out), "detail") == details);
  }
  CHECK(contains(run("rm old.json.tensors; tracelet tensors old.json").err,
                 "old.json.tensors: No such file"));
}

TEST_CASE("a merged trace's tensors are counted and matched within their ranks") {
  auto const logged = [](std::string const& time, std::string const& value) {
    return R"([{"ph":"i","name":"loss","ts":)" + time + R"(,"args":{"value":)" + value +
           R"(}},{"ph":"i","name":"step","ts":9,"args":{"step":1}}])";
  };
  write_file("early-rank0.json", logged("1", "5"));
  write_file("late-rank0.json", logged("3", "5"));
  write_file("good-rank1.json", logged("2", "6"));
  write_file("bad-rank1.json", logged("2", "7"));
  REQUIRE(run("rm -f a.json b.json; tracelet merge early-rank0.json good-rank1.json -o a.json && "
              "tracelet merge late-rank0.json bad-rank1.json -o b.json")
              .status == 0);
  result const found = run("tracelet tensors a.json b.json --format csv");
  CHECK(column(parse_csv(found.out), "verdict") == "ok differs");
  CHECK(contains(found.err, "First past the tolerance: loss, rank 1, occurrence 0, step 0"));
}

/// A trace with a 2 by 2 "mask" of these floats, and a tensor that is all right.
void write_mask(std::string const& path, std::array<float, 4> const& values) {
  auto const count = [&](auto has) {
    return std::to_string(std::count_if(values.begin(), values.end(), has));
  };
  write_trace(
      path,
      R"({"ph":"i","name":"fine","ts":0,"args":{"value":1}},{"ph":"i","name":"mask","ts":1,"args":{"tensor":{"dtype":"f32","shape":[2,2],"min":0,"max":0,"mean":0,"data":1,"nan":)" +
          count([](float x) { return std::isnan(x); }) + R"(,"inf":)" +
          count([](float x) { return std::isinf(x); }) + "}}}");
  std::uint64_t const numbers[] = {
      1, 0, 1, sizeof values};  // the version, the base time, the id and the size
  write_file(path + ".tensors",
             read_file("old.json.tensors").substr(0, 8) +
                 std::string(reinterpret_cast<char const*>(numbers), sizeof numbers) +
                 std::string(reinterpret_cast<char const*>(values.data()), sizeof values));
}

TEST_CASE("a statistic that is not finite equals itself") {
  write_trace(
      "huge.json",
      R"({"ph":"i","name":"a","ts":0,"args":{"tensor":{"dtype":"f64","shape":[2],"min":"NaN","max":"Infinity","mean":0,"nan":0,"inf":0}}})");
  CHECK(run("tracelet tensors huge.json huge.json").status == 0);
}

TEST_CASE_FIXTURE(stored_tensors,
                  "a mask equals itself, and bad rows say where their first NaN is") {
  write_mask("mask.json", {0, -INFINITY, 0, 0});
  write_mask("sign.json", {0, INFINITY, 0, 0});
  write_mask("moved.json", {-INFINITY, 0, 0, 0});
  write_mask("nan.json", {0, -INFINITY, NAN, NAN});
  CHECK(run("tracelet tensors mask.json mask.json").status == 0);
  for (std::string const other : {"sign.json", "moved.json"}) {
    CHECK(column(parse_csv(run("tracelet tensors mask.json --format csv " + other).out),
                 "verdict") == "ok infinity");
  }
  for (std::string const files : {"nan.json", "mask.json nan.json"}) {
    CHECK(column(parse_csv(run("tracelet tensors --only-bad --format csv " + files).out),
                 "first_nan") == "[1,0]");
  }
}

}  // namespace
