// Files and folders as other tools leave them, and outputs that would harm them.

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "run.hpp"

namespace {

using namespace cli_test;

std::string work(int duration) {
  return R"({"ph":"X","name":"work","pid":1,"tid":1,"ts":0,"dur":)" + std::to_string(duration) +
         "}";
}

TEST_CASE(
    "a loss that a producer states outlasts conversions and merges, and the gate refuses it") {
  write_trace("lossy.json", work(5), R"(,"viztracer_metadata":{"overflow":true})");
  write_trace("whole.json", work(5));
  for (std::string const copy :
       {"convert lossy.json -o copy.pftrace", "convert lossy.json -o copy.tracelet",
        "merge lossy.json whole.json -o copy.json"}) {
    REQUIRE(run("rm -f copy.*; tracelet " + copy).status == 0);
    result const gate = run("tracelet diff whole.json copy.* --fail-above 5");
    CHECK(gate.status == 2);
    CHECK(contains(gate.err, "lost events"));
  }
}

TEST_CASE("JSON tables escape what a terminal would obey") {
  write_trace("turned.json", R"({"ph":"X","name":"a\u009b\u202e\u007f\u00e9","ts":0,"dur":1})");
  CHECK(
      contains(run("tracelet summary turned.json --format json").out, R"("a\u009b\u202e\u007fé")"));
}

TEST_CASE("the real Perfetto sees nesting, arrows and units after any two conversions" *
          doctest::test_suite("shared") * doctest::skip(std::getenv("PERFETTO_DIR") == nullptr)) {
  std::string const ask = "node '" TRACELET_SHARED_DIR "/viewers/perfetto_sql.mjs' ";
  for (auto const& [file, query] :
       {std::pair("async_nesting.json", "select name, depth, dur from slice order by 1"),
        std::pair("pf_flow_async.pftrace",
                  "select a.name, b.name from flow join slice a on a.id = slice_out join slice b "
                  "on b.id = slice_in order by 1"),
        std::pair("pf_counters.pftrace",
                  "select unit, value from counter join counter_track t on t.id = track_id order "
                  "by 2")}) {
    std::string const source = "'" TRACELET_TEST_DATA "/reading/" + std::string(file) + "'";
    auto const seen_in = [&, sql = query](std::string const& path) {
      return run(ask + path + " '" + sql + "'").out;
    };
    std::string const expected = seen_in(source);
    REQUIRE(std::ranges::count(expected, '\n') >= 3);
    REQUIRE(run("tracelet convert " + source +
                " -o 1.pftrace && tracelet convert 1.pftrace -o 2.json && tracelet convert 2.json "
                "-o 3.pftrace")
                .status == 0);
    CHECK(seen_in("3.pftrace") == expected);
    if (!contains(file, "counters")) CHECK(seen_in("2.json") == expected);  // JSON has no units
  }
}

TEST_CASE("no output replaces an input or the file of its tensors") {
  REQUIRE(run("mkdir -p kept && cd kept && cp '" TRACELET_TEST_DATA "'/tensors-v1.json* . && "
              "cp tensors-v1.json other.json && ln -sf other.json page.html")
              .status == 0);
  std::string const before = run("cat kept/*").out;
  for (char const* const line :
       {"merge tensors-v1.json other.json -o tensors-v1.json.gz",
        "convert tensors-v1.json -o tensors-v1.json.gz --from 1us",
        "convert tensors-v1.json -o tensors-v1.json.tensors --format json",
        "convert - -o other.json <other.json", "merge - tensors-v1.json -o other.json <other.json",
        "report other.json -o page.html"}) {
    result const refused = run(std::string("cd kept && tracelet ") + line);
    CHECK_MESSAGE(contains(refused.err, "this is an input"), std::string(line));
    CHECK(refused.status == 2);
  }
  CHECK(run("cat kept/*").out == before);
  CHECK(run("cd kept && tracelet convert tensors-v1.json -o tensors-v1.json.gz").status == 0);
}

TEST_CASE("a signal leaves no partial file") {
  result const ended = run(R"(mkdir -p partial && cd partial && mkfifo in
    tracelet convert - -o out.csv <in &
    exec 3>in
    head -c 1000000 /dev/zero | tr '\0' ' ' >&3  # more than a pipe holds, so it is being read
    kill $!; wait $!; echo $?; ls -A)");
  CHECK(ended.out == "143\nin\n");
}

TEST_CASE("other JSON in a folder is left out, but a damaged trace is not") {
  REQUIRE(run("mkdir -p compiled").status == 0);
  write_trace("compiled/trace.json", work(100));
  write_trace("compiled/command.profile", work(1));
  write_file("compiled/types.json", R"([{"id":1}])");
  write_file("compiled/settings.json", R"({"strict":true})");
  write_file("compiled/list.json", R"(["a"])");
  result const found =
      run("gzip compiled/command.profile && tracelet summary compiled --format csv");
  CHECK(row_named(parse_csv(found.out), "work").at("calls") == "2");
  CHECK(contains(found.err, "types.json: left out, since it is JSON but no trace"));
  write_file("compiled/empty.json", "");
  CHECK(run("tracelet summary compiled").status == 2);
}

TEST_CASE("a rank is found in the usual spellings of a file's or folder's name") {
  for (auto const& [before, after] : {std::pair{"trace-rank-", ".json"},
                                      {"rank_0", ".json"},
                                      {"Rank", ".pt.trace.json"},
                                      {"localRank", ".json"},
                                      {"rank=", "-ranked.json"},
                                      {"rank", "/t.json"}}) {
    std::string files;
    for (int rank = 0; rank < 2; ++rank) {
      std::string const path = before + std::to_string(rank) + after;
      run("mkdir -p rank0 rank1");
      write_trace(path, work(100 + 100 * rank));
      files += " " + path;
    }
    CHECK_MESSAGE(rows_of("tracelet summary" + files).at(0).at("slowest_rank") == "1", files);
  }
  write_trace("frank0.json", work(1));
  write_trace("frank1.json", work(2));
  CHECK(!rows_of("tracelet summary frank0.json frank1.json").at(0).contains("slowest_rank"));
}

TEST_CASE("the gate takes damaged events as a loss, and an open array as whole") {
  write_file("open.json", "[" + work(100) + ",\n");
  write_trace("damaged.json", work(100) + R"(,{"ph":"X","ts":inf})");
  CHECK(run("tracelet diff open.json open.json --fail-above 10").status == 0);
  REQUIRE(run("tracelet convert damaged.json -o copy.tracelet && tracelet merge open.json "
              "damaged.json -o both.json")
              .status == 0);
  for (std::string const file : {"damaged.json", "copy.tracelet", "both.json"}) {
    result const refused = run("tracelet diff open.json " + file + " --fail-above 10");
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, "has damaged events"));
  }
}

TEST_CASE("a name is no mention in Markdown") {
  write_trace("mention.json",
              R"({"ph":"X","name":"@someone #12 Step#3","pid":1,"tid":1,"ts":0,"dur":1})");
  CHECK(contains(run("tracelet summary mention.json --format markdown").out,
                 "@<!-- -->someone #<!-- -->12 Step#3"));
}

}  // namespace
