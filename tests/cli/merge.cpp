#include <doctest/doctest.h>

#include <set>
#include <string>

#include "run.hpp"

namespace {

using namespace cli_test;

/// Every rank has the same pid and ids. Its header comes after its events.
void write_rank(std::string const& path, int work_us, std::string const& header) {
  std::string const work = std::to_string(work_us);
  write_file(path, R"({"traceEvents":[
{"ph":"X","name":"work","pid":7,"tid":7,"ts":0,"dur":)" +
                       work + R"(,"bind_id":1,"flow_out":true},
{"ph":"X","name":"sync","pid":7,"tid":7,"ts":)" +
                       work + R"(,"dur":5,"bind_id":1,"flow_in":true},
{"ph":"b","name":"io","cat":"c","id":1,"pid":7,"ts":1},{"ph":"e","cat":"c","id":1,"pid":7,"ts":3},
{"ph":"M","name":"process_name","pid":7,"args":{"name":"app"}}])" +
                       header + "}");
}

struct two_ranks {
  two_ranks() {
    write_rank("a.json", 10,
               R"(,"baseTimeNanoseconds":1700000000000002001,"distributedInfo":{"rank":0})");
    write_rank("b.json", 40, R"(,"baseTimeNanoseconds":1700000000000000000,
"distributedInfo":{"rank":1},"otherData":{"dropped_events":2})");
    write_rank("plain.json", 20, "");
  }
};

/// The events of out.json whose `key` is `value`.
std::vector<csv_row> events(std::string const& key, std::string const& value) {
  auto rows = rows_of("tracelet convert out.json -o -");
  std::erase_if(rows, [&](csv_row const& row) { return row.at(key) != value; });
  return rows;
}

/// Merges into out.json, and returns what was said.
std::string merge(std::string const& arguments) {
  result const done = run("tracelet merge -o out.json " + arguments);
  REQUIRE_MESSAGE(done.status == 0, done.err);
  return done.err;
}

std::size_t count_distinct(std::vector<csv_row> const& rows, std::string const& key) {
  std::set<std::string> all;
  for (csv_row const& row : rows) all.insert(row.at(key));
  return all.size();
}

TEST_CASE_FIXTURE(two_ranks, "merge keeps ranks apart, and aligns them by their base times") {
  CHECK(contains(merge("a.json b.json"), "aligned by baseTimeNanoseconds"));
  CHECK(column(events("kind", "process_name"), "name") == "rank 0: app rank 1: app");
  CHECK(column(events("name", "work"), "ts_us") == "2.001 0.000");
  CHECK(count_distinct(events("name", "work"), "pid") == 2);
  CHECK(count_distinct(events("name", "io"), "id") == 2);
  CHECK(count_distinct(events("kind", "flow_start"), "id") == 2);
  CHECK(column(events("kind", "flow_start"), "id") == column(events("kind", "flow_end"), "id"));
  CHECK(contains(read_file("out.json"), R"("baseTimeNanoseconds":1700000000000000000)"));
  CHECK(contains(read_file("out.json"), R"("dropped_events":2)"));

  REQUIRE(run("mv out.json once.json").status == 0);
  merge("once.json - <once.json");
  CHECK(count_distinct(events("name", "work"), "pid") == 4);
  CHECK(count_distinct(events("kind", "flow_end"), "id") == 4);
  CHECK(count_distinct(events("kind", "process_name"), "name") == 2);
}

TEST_CASE_FIXTURE(two_ranks, "merge aligns by a marker, and warns if it has nothing to go by") {
  CHECK(contains(merge("a.json b.json plain.json --align sync"), "aligned by the marker \"sync\""));
  CHECK(column(events("name", "sync"), "ts_us") == "40.000 40.000 40.000");
  CHECK(contains(merge("plain.json plain.json"), "warning: not aligned"));
  CHECK(contains(merge("a.json b.json plain.json"), "warning: plain.json has no baseTime"));
  run("cp plain.json trace-x-rank12.json; cp plain.json crank3.json");
  merge("trace-x-rank12.json crank3.json");
  CHECK(column(events("kind", "process_name"), "name") == "rank 12: app crank3.json: app");
  CHECK(contains(merge("a.json a.json"), "an earlier file has rank 0 too"));
}

/// One span of 100 us on thread 7 of process 7, as tracelet writes it.
void write_ours(std::string const& path, std::string const& host = "a",
                std::string const& header = "") {
  write_file(path, R"({"baseTimeNanoseconds":1700000000001000000,"traceEvents":[
{"ph":"M","name":"thread_name","pid":7,"tid":7,"args":{"name":"MainThread"}},
{"ph":"X","name":"forward","cat":"python","pid":7,"tid":7,"ts":0,"dur":100}],
"otherData":{"clock":"tsc","host":")" +
                       host + "\"}" + header + "}");
}

/// An operator of 30 us, as PyTorch writes it. That span lasts from 1000 to 1100 on this clock.
void write_torch(std::string const& path, int start_us = 1010, std::string const& header = "",
                 int tid = 7) {
  write_file(path, R"({"schemaVersion":1,"baseTimeNanoseconds":1700000000000000000,"traceEvents":[
{"ph":"M","name":"thread_name","pid":7,"tid":7,"args":{"name":"thread 7"}},
{"ph":"X","name":"aten::mm","cat":"cpu_op","pid":7,"dur":30,"tid":)" +
                       std::to_string(tid) + R"(,"ts":)" + std::to_string(start_us) + "}]" +
                       header + "}");
}

std::string rank_header(int number) {
  return R"(,"distributedInfo":{"rank":)" + std::to_string(number) + "}";
}

std::string self_time_of_forward(std::string const& path = "out.json") {
  return row_named(rows_of("tracelet summary " + path), "forward").at("self_us");
}

TEST_CASE("merge puts what two tools recorded of one thread on one thread") {
  write_ours("ours.json");
  write_torch("torch.json");
  for (std::string const files : {"torch.json ours.json", "ours.json torch.json"}) {
    CAPTURE(files);
    for (std::string const option : {" --keep-pids", ""}) {
      std::string const said = merge(files + option);
      CHECK(contains(said, "two tools recorded"));
      CHECK(!contains(said, "stay apart"));
      CHECK(self_time_of_forward() == "70.000");
      CHECK(events("kind", "process_name").size() == 1);
    }
  }
  CHECK(column(events("kind", "thread_name"), "name") == "MainThread");

  for (std::string const suffix : {".tracelet", ".pftrace"}) {
    CAPTURE(suffix);
    REQUIRE(run("tracelet convert ours.json -o ours" + suffix).status == 0);
    for (std::string const& files : {"torch.json ours" + suffix, "ours" + suffix + " torch.json"}) {
      REQUIRE(run("tracelet merge " + files + " -o both" + suffix).status == 0);
      CHECK(self_time_of_forward("both" + suffix) == "70.000");
    }
  }

  write_torch("later.json", 1050);
  merge("torch.json later.json ours.json");
  CHECK(self_time_of_forward() == "40.000");

  REQUIRE(run("tracelet merge ours.json -o once.json").status == 0);
  merge("once.json torch.json");
  CHECK(self_time_of_forward() == "70.000");
}

TEST_CASE("merge pairs the two tools of each rank, though all have one pid") {
  for (int const number : {0, 1}) {
    write_ours("ours" + std::to_string(number) + ".json", "a", rank_header(number));
    write_torch("torch" + std::to_string(number) + ".json", 1010, rank_header(number));
  }
  for (std::string const option : {"--keep-pids", ""}) {
    CHECK(!contains(merge("ours0.json ours1.json torch1.json torch0.json " + option), "has rank"));
    CHECK(self_time_of_forward() == "140.000");
  }
  CHECK(column(events("name", "forward"), "pid") == "7 1000000000");
  CHECK(column(events("name", "aten::mm"), "pid") == "1000000000 7");

  write_torch("torch.json");
  merge("torch.json ours1.json");
  CHECK(events("kind", "process_name").back().at("name") == "rank 1");
}

TEST_CASE("merge keeps apart what merely shares a pid") {
  write_ours("ours.json", "a", rank_header(0));
  write_ours("elsewhere.json", "b");
  write_torch("torch.json");
  write_torch("other.json", 1010, rank_header(1));
  write_torch("later.json", 5000);
  write_torch("thread.json", 1010, "", 8);
  write_rank("timeless.json", 20, "");
  for (char const* const second : {"ours.json", "elsewhere.json", "other.json", "later.json",
                                   "thread.json", "timeless.json"}) {
    CAPTURE(second);
    merge(std::string("ours.json ") + second);
    CHECK(count_distinct(events("kind", "span"), "pid") == 2);
  }
  for (char const* const third : {"elsewhere.json", "torch.json"}) {
    CHECK(contains(merge(std::string("ours.json torch.json ") + third), "fits several"));
    CHECK(count_distinct(events("kind", "span"), "pid") == 3);
  }
}

TEST_CASE_FIXTURE(two_ranks, "a failed merge leaves an earlier file as it was") {
  write_file("out.json", "earlier");
  write_file("broken.json", "[{]");
  write_file("far.json", R"({"baseTimeNanoseconds":1,"traceEvents":[]})");
  write_file("late.json", R"({"baseTimeNanoseconds":1700000000000000000,
"traceEvents":[{"ph":"i","ts":4000000000000000}]})");
  for (auto const& [arguments, cause] :
       {std::pair("a.json broken.json", "broken.json: byte 2"),
        std::pair("a.json b.json --align nothing", "a.json: no instant or finished span is named"),
        std::pair("far.json late.json", "late.json: once aligned"),
        std::pair("- - <a.json", "standard input can be read only once")}) {
    result const refused = run(std::string("tracelet merge -o out.json ") + arguments);
    CHECK(refused.status == 2);
    CHECK_MESSAGE(contains(refused.err, cause), refused.err);
    CHECK(read_file("out.json") == "earlier");
  }
}

TEST_CASE_FIXTURE(two_ranks,
                  "merge replaces its own output, and no trace that a pattern put there") {
  for (std::string const suffix : {".json", ".json.gz", ".tracelet", ".pftrace"}) {
    CAPTURE(suffix);
    for (std::string const maker : {"convert a.json", "merge a.json b.json"}) {
      std::string const make = "for x in x y z; do tracelet " + maker + " -o host-$x" + suffix;
      REQUIRE(run("rm -f host-*; " + make + "; done").status == 0);
      std::string const first = read_file("host-x" + suffix);
      result const refused = run("tracelet merge -o host-*");
      CHECK(refused.status == 2);
      CHECK(contains(refused.err, "looks like an input"));
      CHECK(read_file("host-x" + suffix) == first);
      CHECK(run("tracelet merge a.json b.json -o host-x" + suffix).status == 0);
    }
    for (char const* const inputs : {"host-*", "host-*", "a.json b.json", "plain.json"}) {
      CHECK(run("tracelet merge -o job" + suffix + " " + inputs).status == 0);
    }
  }
  CHECK(run("for x in job.csv job.folded job.csv job.folded; do tracelet merge a.json b.json -o $x "
            "|| exit 1; done")
            .status == 0);
}

TEST_CASE_FIXTURE(two_ranks, "the command refuses an output that is read-only") {
  for (std::string const line :
       {"merge a.json b.json -o locked.json", "convert a.json -o locked.json"}) {
    result const refused = run(
        "rm -f locked.json; echo earlier >locked.json; chmod 444 locked.json; tracelet " + line);
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, "locked.json: Permission denied"));
    CHECK(read_file("locked.json") == "earlier\n");
  }
}

TEST_CASE("the command's side file is no more readable than its output") {
  CHECK(run("touch secret.json; chmod 600 secret.json; tracelet convert '" TRACELET_TEST_DATA
            "/tensors-v1.json' -o secret.json; ls -l secret.json.tensors")
            .out.starts_with("-rw-------"));
}

TEST_CASE_FIXTURE(two_ranks, "a summary over ranks has each name's spread and slowest rank") {
  merge("a.json b.json");
  for (std::string const files : {"a.json b.json", "out.json"}) {
    csv_row const work = row_named(rows_of("tracelet summary " + files), "work");
    CHECK(work.at("rank_min_us") == "10.000");
    CHECK(work.at("rank_max_us") == "40.000");
    CHECK(work.at("spread_percent") == "75.00");
    CHECK(work.at("slowest_rank") == "1");
  }
  CHECK(rows_of("tracelet summary a.json b.json --sort spread_percent")[0].at("name") == "work");
  CHECK(!rows_of("tracelet summary a.json plain.json")[0].contains("slowest_rank"));
}

TEST_CASE("PyTorch's ranks merge, and their spread is that of PyTorch's own totals" *
          doctest::test_suite("shared")) {
  run("cp '" TRACELET_SHARED_DIR "'/traces/generated/trace-ddp-rank* .");
  CHECK(contains(merge("trace-ddp-rank?.json.gz"), "aligned by baseTimeNanoseconds"));
  std::string const selection = " --category cpu_op,user_annotation --fold-steps";
  auto const rows = rows_of("tracelet summary trace-ddp-rank?.json.gz" + selection);
  CHECK(rows_of("tracelet summary out.json" + selection) == rows);

  auto const total = [](char const* path) {
    return std::stod(row_named(parse_csv(read_file(path)), "aten::addmm").at("cpu_time_total"));
  };
  double const zero = total("trace-ddp-rank0.expected.csv");
  double const one = total("trace-ddp-rank1.expected.csv");
  csv_row const ours = row_named(rows, "aten::addmm");
  CHECK(std::stod(ours.at("rank_min_us")) == doctest::Approx(std::min(zero, one)));
  CHECK(std::stod(ours.at("rank_max_us")) == doctest::Approx(std::max(zero, one)));
  CHECK(ours.at("slowest_rank") == (one > zero ? "1" : "0"));
}

TEST_CASE("the slow one of four MPI ranks is found" * doctest::test_suite("mpi")) {
  result const job = run(R"sh(
[ "$(id -u)" = 0 ] && export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
unset RANK
TRACELET_OUTPUT='job/trace-ranks-rank{rank}.json' \
  mpirun -n 4 --oversubscribe --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo \
  mpi-ranks)sh");
  REQUIRE_MESSAGE(job.status == 0, job.err);
  auto const rows = rows_of("tracelet summary job/*");
  CHECK(row_named(rows, "compute").at("slowest_rank") == "2");
  CHECK(row_named(rows, "allreduce").at("slowest_rank") != "2");

  merge("job/*");
  CHECK(count_distinct(events("kind", "process_name"), "name") == 4);
  CHECK(count_distinct(events("kind", "flow_end"), "id") == 20);
  CHECK(count_distinct(events("kind", "async_span"), "id") == 20);
  // No rank can leave the barrier before all have entered it.
  auto const barriers = events("name", "barrier");
  REQUIRE(barriers.size() == 4);
  for (csv_row const& left : barriers) {
    double const end_us = std::stod(left.at("ts_us")) + std::stod(left.at("dur_us"));
    for (csv_row const& entered : barriers) CHECK(std::stod(entered.at("ts_us")) < end_us + 1000);
  }
}

}  // namespace
