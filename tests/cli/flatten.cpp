#include <doctest/doctest.h>

#include <string>

#include "sample.hpp"

namespace {

using namespace cli_test;

TEST_CASE_FIXTURE(sample, "--flatten gives each span its parent, its self time and its arguments") {
  std::string const expected =
      "span_id,parent_id,depth,name,category,pid,tid,thread,step,ts_us,dur_us,self_us,async,device,"
      "arg.n\n"
      "0,,0,\"A\",x,1,1,main,,1000.000,100.000,20.000,false,false,\n"
      "1,0,1,\"B\",y,1,1,main,,1010.000,80.000,20.000,false,false,\"[1,2]\"\n"
      "2,1,2,\"C\",x,1,1,main,,1020.000,60.000,60.000,false,false,3\n"
      "3,,0,\"C\",x,1,2,,,1100.000,10.000,10.000,false,false,3\n";
  CHECK(run("tracelet convert t.json -o - --flatten").out == expected);
  CHECK(
      run("cat t.json | tracelet convert - -o flat.csv.gz --flatten && gzip -dc flat.csv.gz").out ==
      expected);
  CHECK(column(rows_of("tracelet convert t.json -o - --flatten --category x"), "parent_id") ==
        " 0 ");
  CHECK(run("tracelet convert t.json -o flat.json --flatten").status == 2);
}

TEST_CASE("a column's type shows in the first rows") {
  std::string events;
  for (int at = 0; at < 1100; ++at) {
    events += R"({"ph":"X","name":"a","dur":1,"args":{"real":1,"mixed":2,"text":"-3"},"ts":)" +
              std::to_string(at) + "},";
  }
  write_trace(
      "types.json",
      events + R"({"ph":"X","name":"a","ts":5000,"dur":1,"args":{"real":0.5,"mixed":"=x"}})");
  auto const rows = rows_of("tracelet convert types.json -o - --flatten");
  REQUIRE(rows.size() == 1101);
  CHECK(rows[0].at("arg.mixed") == "'=x");
  CHECK(rows[1].at("arg.real") == "1.0");
  CHECK(rows[1].at("arg.text") == "-3");
}

TEST_CASE("keys past the limit share a column") {
  std::string args = R"("k0":0)";
  for (int at = 1; at < 1002; ++at)
    args += ",\"k" + std::to_string(at) + "\":" + std::to_string(at);
  write_trace("wide.json", R"({"ph":"X","name":"a","ts":0,"dur":1,"args":{)" + args + "}}");
  csv_row const row = rows_of("tracelet convert wide.json -o - --flatten")[0];
  CHECK(row.at("arg.k999") == "999");
  CHECK(row.at("other_args") == R"({"k1000":1000,"k1001":1001})");
}

TEST_CASE("a long trace goes through Perfetto's format whole, though it is written in batches") {
  // Children first, under parents that span many batches, and beside some that overlap them.
  std::string events;
  auto const add = [&](std::string const& name, int tid, int start, int duration) {
    events += R"({"ph":"X","name":")" + name + R"(","tid":)" + std::to_string(tid) + R"(,"ts":)" +
              std::to_string(start) + R"(,"dur":)" + std::to_string(duration) +
              R"(,"args":{"pad":")" + std::string(600, 'p') + "\"}},";
  };
  for (int at = 0; at < 12'000; ++at) add("leaf", at % 2, at * 10, at % 7);
  for (int tid = 0; tid < 2; ++tid) {
    add("across", tid, 60'008, 70'000);
    add("inner", tid, 0, 100'000);
    add("outer", tid, 0, 120'000);
  }
  write_trace("long.json", events + "{}");
  REQUIRE(run("tracelet convert long.json -o long.pftrace").status == 0);
  CHECK(run("tracelet summary long.pftrace --tree").out ==
        run("tracelet summary long.json --tree").out);
  CHECK(run("tracelet summary long.pftrace").out == run("tracelet summary long.json").out);
}

}  // namespace
