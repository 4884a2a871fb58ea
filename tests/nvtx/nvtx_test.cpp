#include <doctest/doctest.h>

#include <cstdio>
#include <set>

#include "run.hpp"

namespace {

using namespace cli_test;

std::vector<csv_row> spans_of(std::string const& settings, std::string const& words = "") {
  result const done = run(settings + " tracelet record -o nvtx.json -- nvtx-program" + words);
  REQUIRE_MESSAGE(done.status == 0, done.err);
  return parse_csv(run("tracelet convert nvtx.json --flatten --category nvtx,library -o -").out);
}

TEST_CASE("record finds the library, and a program's NVTX calls become its trace") {
  std::vector<csv_row> const spans = spans_of("");
  CHECK(spans.size() == 5);
  csv_row const outer = row_named(spans, "outer"), registered = row_named(spans, "registered");
  CHECK(outer.at("category") == "nvtx");
  CHECK(outer.at("thread") == "named late");
  // The other domain's range outlives it.
  CHECK(row_named(spans, "wide \xC3\xA9\xF0\x9F\x98\x80").at("async") == "true");
  CHECK(registered.at("parent_id") == outer.at("span_id"));
  CHECK(registered.at("category") == "library");
  CHECK(registered.at("arg.category") == "copies");
  CHECK(std::stod(registered.at("arg.payload")) == -5);
  CHECK(row_named(spans, "numbered").at("async") == "true");
  CHECK(row_named(spans, "on the other").at("thread") == "named early");
  std::string const json = read_file("nvtx.json");
  CHECK(
      run(R"(grep '"ph":"i"' nvtx.json | grep -c -e '{"payload":0.5,"category":"4"}' -e '{"payload":-5,"category":"copies"}')")
          .out == "2\n");
  CHECK(!contains(json, "unfinished"));
}

TEST_CASE("the filter takes domains and names, and levels stay right") {
  CHECK(column(spans_of("TRACELET_FILTER=library"), "name") == "registered");
  CHECK(column(spans_of("TRACELET_FILTER='out*'"), "name") == "outer");
}

TEST_CASE("wrong calls do no harm, and what does not fit is counted") {
  CHECK(spans_of("", " misuse").size() == 1 + 2000 + 66'000 + 512 + 1);
  std::string const json = read_file("nvtx.json");
  CHECK(contains(json, R"("dropped_events":88)"));
  CHECK(contains(json, "unfinished"));
}

TEST_CASE("the payload extension's ranges pair with the core's") {
  if (run("command -v nvtx-payloads").status != 0)
    return void(std::puts("Skipped: these NVTX headers have no payload extension"));
  result const done = run("tracelet record -o payloads.json -- nvtx-payloads");
  REQUIRE_MESSAGE(done.status == 0, done.err);
  auto const spans = parse_csv(run("tracelet convert payloads.json --flatten -o -").out);
  std::multiset<std::string> found;
  for (csv_row const& span : spans)
    found.insert(span.at("name") + " " + (span.at("async") == "true" ? "async" : span.at("depth")));
  CHECK(found == std::multiset<std::string>{"step 0", "step 0", "step 0", "outer 0", "pointer 1",
                                            "full 1", "registered 1", "schema 1", "started async",
                                            "text async"});
  CHECK(!contains(read_file("payloads.json"), "unfinished"));
  CHECK(run(R"(grep '"ph":"i"' payloads.json | grep -c pointer)").out == "1\n");
}

TEST_CASE("record leaves another tool's injection alone") {
  CHECK(run("NVTX_INJECTION64_PATH=other tracelet record -o none.json -- printenv "
            "NVTX_INJECTION64_PATH")
            .out == "other\n");
}

}  // namespace
