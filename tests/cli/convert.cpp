#include <doctest/doctest.h>

#include <string>

#include "sample.hpp"

namespace {

using namespace cli_test;

TEST_CASE_FIXTURE(sample, "convert writes each format") {
  CHECK(run("tracelet convert t.json -o new/t.JSON.gz && gzip -t new/t.JSON.gz").status == 0);
  CHECK(run("tracelet summary new/t.JSON.gz").out == run("tracelet summary t.json").out);
  CHECK(run("tracelet convert t.json -o t.folded; cat t.folded").out ==
        "A 20000\nA;B 20000\nA;B;C 60000\nC 10000\n");
  auto const events = rows_of("tracelet convert t.json -o -");
  CHECK(column(events, "name") == "main app A B C C heap heap");
  CHECK(row_named(events, "B") == csv_row{{"kind", "span"},
                                          {"name", "B"},
                                          {"category", "y"},
                                          {"pid", "1"},
                                          {"tid", "1"},
                                          {"ts_us", "1010.000"},
                                          {"dur_us", "80.000"},
                                          {"id", ""},
                                          {"args", R"({"n":[1,2]})"}});
}

TEST_CASE_FIXTURE(sample, "a cut keeps names and enclosing spans, from a file or a pipe") {
  for (std::string const start : {"tracelet convert t.json", "cat t.json | tracelet convert -"}) {
    auto const events = rows_of(start + " -o - --from 85us --to 100us");
    CHECK(column(events, "name") == "main app A B heap heap");
    CHECK(row_named(events, "A").at("dur_us") == "100.000");
  }
}

TEST_CASE_FIXTURE(sample, "a failed conversion leaves an earlier file as it was") {
  write_file("broken.json", "[{]");
  write_file("kept.json", "earlier");
  CHECK(run("tracelet convert broken.json -o kept.json").status == 2);
  CHECK(read_file("kept.json") == "earlier");
  CHECK(contains(run("tracelet convert t.json -o t.xml").err, "must end in one of .json"));
  CHECK(contains(run("tracelet convert t.json -o kept.json/t.csv").err, "cannot write"));
}

TEST_CASE("folded stacks have no escapes, so names are changed") {
  write_file("odd.json", R"([{"ph":"X","name":"a;b\nc 1","ts":0,"dur":1}])");
  CHECK(run("tracelet convert odd.json -o - --format folded").out == "a:b\\x0ac 1 1000\n");
}

TEST_CASE("folded stacks have a limit on depth, which the call tree has not") {
  std::string json = "[";
  for (int i = 0; i <= 10'000; ++i) {
    json += R"({"ph":"B","name":"f","ts":)" + std::to_string(i) + "},";
  }
  write_file("deep.json", json + R"({"ph":"i","ts":20000}])");
  CHECK(contains(run("tracelet convert deep.json -o deep.folded").err, "10000 levels"));
  CHECK(rows_of("tracelet summary deep.json --tree").back().at("depth") == "10000");
}

}  // namespace
