// `slowest --follow` beside a real server, whose requests 10, 30, 50 and so on sleep for 30 ms.

#include <doctest/doctest.h>

#include <algorithm>

#include "run.hpp"

namespace follow_test {
namespace {

using namespace cli_test;

result in_new_folder(std::string const& steps) {
  result done = run(R"(set -e; rm -rf followed; mkdir -p followed/logs; cd followed
      await() { for _ in $(seq 3000); do "$@" && return; sleep 0.01; done; return 1; }
      )" + steps);
  REQUIRE_MESSAGE(done.status == 0, done.err);
  return done;
}

TEST_CASE("each slow call is shown once, to the program's end, and saved with the other threads") {
  for (std::string const output : {"logs/", "logs/run.pftrace"}) {
    INFO(output);
    auto const rows = parse_csv(in_new_folder("output=" + output + R"(
        TRACELET_OUTPUT=$output example-batching sleep &
        tracelet slowest $output request --follow --above 29ms --top 1000 \
          --save 'my incidents' --format csv
        wait)")
                                    .out);
    for (int id = 10; id < 200; id += 20) {
      CHECK(std::ranges::count(rows, R"({"rid":)" + std::to_string(id) + "}",
                               [](csv_row const& row) { return row.at("args"); }) == 1);
    }
    for (csv_row const& row : {rows.at(0), rows.back()}) {
      CHECK(contains(row.at("command"), "my incidents/slow-"));
      auto const saved =
          rows_of("cd followed && " + row.at("command") + " && tracelet summary call.pftrace");
      CHECK(std::stod(row_named(saved, "request").at("max_us")) > 29'000);
      CHECK(row_named(saved, "matmul").at("calls") != "0");
    }
  }
}

TEST_CASE("what is saved stays within its size, and other files stay") {
  result const done = in_new_folder(R"(
      mkdir kept; echo mine >kept/slow-notes.tracelet
      head -c 100000 /dev/zero >kept/slow-20200101-000000-000-1.tracelet
      touch -d 2020-01-01 kept/*
      TRACELET_OUTPUT=logs/ example-batching sleep &
      tracelet slowest logs request --follow --above 29ms --save kept --keep 100k >/dev/null
      wait; cat kept/slow-2* | wc -c)");
  CHECK(std::stoi(done.out) > 0);
  CHECK(std::stoi(done.out) <= 100 * 1024);
  CHECK(contains(done.err, "slow-20200101-000000-000-1.tracelet: removed"));
  CHECK(read_file("followed/kept/slow-notes.tracelet") == "mine\n");
}

TEST_CASE("a watcher that fell behind says so, and ends when its program is killed") {
  result const done = in_new_folder(R"(
      TRACELET_LIMIT=256k TRACELET_OUTPUT=logs/ run-steps 1 await go 500000 mark gone await end SIGKILL &
      tracelet slowest logs multiply --follow --above 0ns --top 1 >shown 2>said & watcher=$!
      trap 'touch go end; kill -CONT $watcher 2>/dev/null || true' EXIT
      await grep -q excess shown
      kill -STOP $watcher; touch go; await test -e gone; kill -CONT $watcher
      await grep -q behind said; touch end; wait $watcher; cat said)");
  CHECK(contains(done.out, "fell behind: the calls that ended from @"));
  CHECK(contains(done.out, "only the 1 slowest are shown"));
}

TEST_CASE("options that cannot go with --follow are refused") {
  auto const refusal = [](std::string const& options) {
    result const done = run("tracelet slowest . request " + options);
    CHECK(done.status == 2);
    return done.err;
  };
  CHECK(contains(refusal("--follow"), "needs --above"));
  CHECK(contains(refusal("--save kept"), "needs --follow"));
  CHECK(contains(refusal("--follow --above 1s --rollup"), "does not go with"));
  CHECK(contains(refusal("--follow --above 1s --last 5s"), "no window"));
  CHECK(contains(refusal("--follow --above 1s --save ./"), "another folder"));
  CHECK(contains(refusal("--follow --above 1s --save kept --keep lots"), "a size"));
}

}  // namespace
}  // namespace follow_test
