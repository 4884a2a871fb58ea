#include <doctest/doctest.h>

#include "run.hpp"

namespace cli_test {
namespace {

std::string calls_by_site(std::string const& path) {
  auto const rows = rows_of("tracelet summary " + path + " --by site --name load --sort name");
  return column(rows, "name") + " " + column(rows, "calls") + " " + column(rows, "total_us");
}

TEST_CASE("spans of one name are told apart by their sites, in each format and after a merge") {
  std::string const both = "load (cache.cpp:13) load (disk.cpp:13) 20 20 938.000 20.000";
  for (std::string const format : {"json", "tracelet", "pftrace"}) {
    CAPTURE(format);
    REQUIRE(run("TRACELET_OUTPUT=sites." + format + " sites").status == 0);
    CHECK(calls_by_site("sites." + format) == both);
    for (std::string const other : {"json", "tracelet", "pftrace"}) {
      REQUIRE(run("tracelet convert sites." + format + " -o converted." + other).status == 0);
      CHECK(calls_by_site("converted." + other) == both);
    }
  }
  CHECK(column(rows_of("tracelet summary sites.json --name load"), "calls") == "40");
  CHECK(calls_by_site("'" TRACELET_TEST_DATA "/../../formats/fixtures/sites-v2.tracelet'") == both);

  // The second process has one site of the name, and a merged trace does not say which.
  REQUIRE(
      run("TRACELET_OUTPUT=one.json sites later && tracelet merge sites.json one.json -o m.json")
          .status == 0);
  CHECK(calls_by_site("one.json") == "load (cache.cpp:13) 20 938.000");
  CHECK(
      calls_by_site("m.json").starts_with("load load (cache.cpp:13) load (disk.cpp:13) 20 20 20"));
}

TEST_CASE("a function also goes by its own name, and no other span does") {
  REQUIRE(run("TRACELET_OUTPUT=sites.json sites").status == 0);
  auto const names = [](std::string const& line) {
    return column(rows_of(line + " --sort name"), "name");
  };
  CHECK(names("tracelet summary sites.json --name get") ==
        "cache::get() cache::get(unsigned int) disk::get");
  CHECK(names("tracelet summary sites.json --name cache::get") ==
        "cache::get() cache::get(unsigned int)");
  CHECK(names("tracelet summary sites.json --name=-get") == "load server::get");
  CHECK(
      names(
          "tracelet convert sites.json --name 'g*,-cache*' -o g.json && tracelet summary g.json") ==
      "disk::get");
  CHECK(column(rows_of("tracelet slowest sites.json get --top 1"), "site") == "cache.cpp:12");
}

TEST_CASE("slowest and the report give the file and the line") {
  REQUIRE(run("TRACELET_OUTPUT=sites.json sites").status == 0);
  CHECK(contains(run("tracelet slowest sites.json server::get --top 1").out,
                 "  source     cache.cpp:13, in server::get at cache.cpp:23\n"));
  CHECK(contains(run("tracelet report sites.json -o sites.html && cat sites.html").out,
                 R"("items":["cache.cpp:13","disk.cpp:13"])"));
}

}  // namespace
}  // namespace cli_test
