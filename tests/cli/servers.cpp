// The example server, as an operator runs it.

#include <doctest/doctest.h>

#include "run.hpp"

namespace {

using namespace cli_test;

/// Runs `steps` in a new folder, where a server with the id $server is ready. A failure ends both.
result operate(std::string const& folder, std::string const& server, std::string const& steps) {
  result done = run("set -e; rm -rf " + folder + "; mkdir " + folder + "; cd " + folder + R"(
      await() { for _ in $(seq 3000); do "$@" && return; sleep 0.01; done; return 1; }
      )" + server + R"( 2>said &
      server=$!
      trap 'kill -9 $server 2>/dev/null || true' EXIT
      await test -S server.socket
      await test -d logs
      )" + steps);
  REQUIRE_MESSAGE(done.status == 0, done.err);
  return done;
}

std::string calls_of(std::string const& name, std::string const& line) {
  return row_named(rows_of(line), name).at("calls");
}

TEST_CASE("rotated files are read as one trace") {
  result done = operate("rotated", "TRACELET_ROTATE=size=16K example-server", R"(
      example-load 1000
      kill -USR1 $server; await grep -q 'recording is off' said
      example-load 10
      kill -TERM $server; wait $server || echo $?)");
  CHECK(done.out == "3000\n30\n143\n");

  auto const rows = rows_of("tracelet summary rotated/logs");
  CHECK(row_named(rows, "request").at("calls") == "3000");
  CHECK(row_named(rows, "attention").at("calls") == "12000");
  CHECK(row_named(rows, "connection").at("calls") == "3");
  CHECK(std::stoi(run("ls rotated/logs | wc -l").out) > 3);
  CHECK(run("tracelet summary rotated/logs").err.empty());
  CHECK(rows_of("tracelet summary $(ls -r rotated/logs/*)") == rows);
  CHECK(rows_of("tracelet convert rotated/logs -o - --format tracelet | tracelet summary -") ==
        rows);
  // A parent's self time leaves out its children in earlier files.
  CHECK(std::stod(row_named(rows, "connection").at("self_us")) +
            std::stod(row_named(rows, "request").at("total_us")) ==
        doctest::Approx(std::stod(row_named(rows, "connection").at("total_us"))));

  result const middle = run("tracelet summary rotated/logs/server-n2.tracelet");
  CHECK(
      (middle.status == 0 && contains(middle.err, "--from @") && contains(middle.err, "goes on")));
  CHECK(contains(run("rm rotated/logs/server-n2.*; tracelet summary rotated/logs").err,
                 "is missing"));
}

TEST_CASE("top watches a stream, a folder and a mapped file, and ends with the program") {
  for (auto const& [server, watched] :
       {std::pair{"example-server", "logs/server.tracelet"},
        {"TRACELET_ROTATE=size=16K example-server", "logs"},
        {"example-flight-recorder", "logs/server.tracelet.tracelet"}}) {
    std::string const label = server;  // Clang 14 cannot capture a binding
    INFO(label);
    std::string const top = std::string("tracelet top ") + watched;
    operate("watched", server,
            "example-load 500; sleep 0.7; " + top + " --count 1 --last 1h --format csv >live; " +
                top + " --count 1 --last 100ms --format csv >idle; " + top +
                R"( --every 10ms >plain & watcher=$!
        await grep -q running plain; kill -9 $server; wait $watcher)");

    auto const live = parse_csv(read_file("watched/live"));
    double const rate = std::stod(row_named(live, "request").at("calls_per_second"));
    CHECK(std::stod(row_named(live, "attention").at("calls_per_second")) ==
          doctest::Approx(4 * rate).epsilon(0.01));  // both are rounded
    CHECK(contains(column(live, "inside"), "accept"));
    auto const idle = parse_csv(read_file("watched/idle"));
    CHECK(std::stod(row_named(idle, "accept").at("self_percent")) == 100);
    CHECK(!contains(column(idle, "name"), "request"));
    CHECK(contains(read_file("watched/plain"), "stopped without finishing"));
    CHECK(!contains(read_file("watched/plain"), "\x1b"));
    CHECK(calls_of("request", "tracelet summary watched/logs") == "1500");
  }
}

TEST_CASE("top follows a rotation of small files until the program ends") {
  for (std::string const watched : {"logs", "logs/server.tracelet"}) {
    INFO(watched);
    // For a moment the folder is away, as if each file had gone just when it was listed.
    operate("small", "TRACELET_ROTATE=size=1K,keep=1 example-server", "watched=" + watched + R"(
        example-load 100
        tracelet top $watched --every 1ms >plain & watcher=$!
        await grep -q running plain; example-load 3000
        kill -STOP $server; mv logs away; sleep 0.1; mv -T away logs; kill -CONT $server
        shown=$(grep -c running plain)
        has_more() { [ $(grep -c running plain) -gt $((shown + 1)) ]; }
        await has_more; kill -9 $server; wait $watcher)");
    CHECK(!contains(read_file("small/plain"), "another file"));
    CHECK(!contains(read_file("small/plain"), "), example-server"));  // it is one run
  }
}

TEST_CASE("top nests whole spans, however late their parent comes") {
  std::string events;
  for (int i = 0; i < 150'000; ++i)
    events += R"({"ph":"X","name":"child","ts":)" + std::to_string(4 * i) + R"(,"dur":1},)";
  write_trace("late.json", events + R"({"ph":"X","name":"parent","ts":0,"dur":600000})");
  auto const rows =
      rows_of("tracelet convert late.json -o late.tracelet && tracelet top late.tracelet");
  CHECK(std::stod(row_named(rows, "child").at("self_percent")) == 25);
  CHECK(std::stod(row_named(rows, "parent").at("self_percent")) == 75);
}

TEST_CASE("top reads only the end of a long stream") {
  operate("long", "example-server", R"(
      example-load 1000; sleep 0.2; example-load 1000; sleep 0.5; example-load 100
      kill -TERM $server; wait $server || true)");
  std::string const top = "tracelet top long/logs/server.tracelet --last 450ms";
  auto const whole = rows_of(top);
  CHECK(std::stod(row_named(whole, "request").at("calls_per_second")) > 0);
  // With its start destroyed, the file still gives the same.
  run("dd if=/dev/zero of=long/logs/server.tracelet bs=1000 seek=1 count=20 conv=notrunc");
  CHECK(contains(run("tracelet summary long/logs/server.tracelet").err, "reading stopped"));
  CHECK(rows_of(top) == whole);
}

TEST_CASE("top refuses what it cannot watch") {
  run("mkdir -p unwatched; echo text >unwatched.tracelet");
  for (std::string const file :
       {"-", "missing.tracelet", "unwatched", "unwatched.tracelet", "x.json"}) {
    result done = run("tracelet top " + file);
    CHECK((done.status == 2 && done.out.empty()));
  }
}

}  // namespace
