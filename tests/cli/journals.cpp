// What the commands make of the files that a default tracer leaves, however its program ends.

#include <doctest/doctest.h>

#include <string>

#include "run.hpp"

namespace {

using namespace cli_test;

/// Runs `steps` in an empty folder, in which programs write out.json. They may die.
result leave(std::string const& steps) {
  return run("rm -rf left; mkdir left; cd left; export TRACELET_OUTPUT=out.json\n" + steps);
}

result in_left(std::string const& line) { return run("cd left && " + line); }

std::string calls_in(std::string const& paths, std::string const& name = "multiply") {
  return row_named(rows_of("cd left && tracelet summary " + paths), name).at("calls");
}

std::string notes_on(std::string const& paths) { return in_left("tracelet summary " + paths).err; }

TEST_CASE("the output's name gives the spans, however the program ends") {
  for (std::string const ending :
       {"SIGINT", "SIGTERM", "SIGSEGV", "abort", "_exit", "exec true", "SIGKILL"}) {
    INFO(ending);
    leave("run-steps 1000 " + ending);
    result const read = in_left("tracelet summary out.json --format csv");
    CHECK(row_named(parse_csv(read.out), "multiply").at("calls") == "1000");
    CHECK(contains(read.err, "out.json: reading its journal, out.json.tracelet"));
  }
  CHECK(calls_in(".") == "1000");
  leave("TRACELET_OUTPUT=out.json.gz run-steps 3 tensor SIGKILL");
  CHECK(calls_in("out.json.gz") == "3");
  CHECK(contains(in_left("tracelet tensors out.json.gz").out, "weights"));
}

TEST_CASE("the newest run of an output wins") {
  leave("run-steps 1; run-steps 2 SIGKILL");
  CHECK(calls_in("out.json") == "2");
  CHECK(contains(notes_on("out.json"), "out.json: left out, since it is of an earlier run"));
  CHECK(calls_in("*") == "2");
  CHECK(in_left("touch out.json").status == 0);  // as copying does
  CHECK(calls_in(".") == "2");

  in_left("TRACELET_OUTPUT=out.json run-steps 4 SIGKILL; rm out.json.tracelet");
  CHECK(calls_in("out.json") == "4");

  in_left("TRACELET_OUTPUT=out.json run-steps 8");
  CHECK(calls_in("out.json") == "8");
  CHECK(contains(notes_on("out.json"), "out-2.json.tracelet: left out"));
  CHECK(calls_in("out-2.json.tracelet") == "4");
}

TEST_CASE("programs that ran beside each other, or by exec, all count") {
  leave("run-steps 1 exec run-steps 2");
  CHECK(calls_in("out.json") == "3");
  CHECK(calls_in("*") == "3");
  CHECK(row_named(rows_of("tracelet convert left -o - | tracelet summary -"), "multiply")
            .at("calls") == "3");

  leave(R"(run-steps 1 mark ready await go 1 SIGKILL &
    until [ -e ready ]; do sleep 0.01; done; run-steps 4 SIGKILL; : >go; wait)");
  CHECK(calls_in("out.json") == "6");
}

TEST_CASE("a journal without events harms nothing") {
  leave(": >out.json.tracelet");
  CHECK(in_left("tracelet summary . && tracelet summary out.json").status == 0);
  in_left("TRACELET_OUTPUT=out.json run-steps 2; ln -s gone out-7.json.tracelet");
  for (std::string const paths : {".", "*", "out.json"}) CHECK(calls_in(paths) == "2");
  CHECK(in_left("tracelet slowest . multiply").status == 0);
  CHECK(in_left("tracelet summary out.json typo.json.tracelet").status == 2);
}

TEST_CASE("a journal is recovered, and no trace is replaced on the way") {
  leave("run-steps 1; run-steps 2 SIGKILL");
  for (std::string const output : {"out.json", "out.json.tracelet"})
    CHECK(contains(in_left("tracelet convert out.json -o " + output).err, "this is an input"));
  CHECK(in_left("rm out.json && tracelet convert out.json -o out.json").status == 0);
  CHECK(calls_in("*") == "2");
  CHECK(in_left("rm out.json.tracelet").status == 0);
  CHECK(calls_in("out.json") == "2");
}

TEST_CASE("a partial file gives way to its journal, or else is said to be partial") {
  leave(R"(run-steps 5 SIGKILL; tracelet convert out.json -o - --name main |
    sed 's/"unfinished_run"/"partial"/' >.partial; mv .partial out.json)");
  CHECK(calls_in("out.json") == "5");
  CHECK(contains(in_left("rm *.tracelet; tracelet summary out.json").err, "is partial"));
}

TEST_CASE("forked children are further processes of their run") {
  leave("run-steps 100 fork; run-steps 10 fork fork");
  CHECK(calls_in(".") == "12");
  CHECK(calls_in("out.json") == "10");
  CHECK(contains(notes_on("out.json"), "workers, which count if you give the folder: 2"));
  CHECK(rows_of("tracelet slowest left child").size() == 2);
  CHECK(rows_of("tracelet convert left -o - | tracelet summary - --by process").size() == 3);
}

TEST_CASE("ranks and repeated runs stay apart") {
  leave("for n in 1 2 3; do TRACELET_OUTPUT=run-{pid}.json run-steps $n; done");
  CHECK(calls_in(".") == "6");
  CHECK(rows_of("tracelet slowest left multiply").size() == 3);  // the newest's
  leave("RANK=0 run-steps 1 SIGKILL; RANK=1 run-steps 2");
  CHECK(calls_in(".") == "3");
  CHECK(contains(in_left("tracelet slowest . multiply").err, "tracelet merge . -o"));
}

TEST_CASE("snapshots of one stretch count once") {
  for (std::string const ending : {"", "SIGKILL"}) {
    INFO(ending);
    leave("run-steps 10 dump 10 dump 10 " + ending);
    CHECK(calls_in(".") == "30");
    CHECK(contains(notes_on("."), "out-n1.json: left out"));
  }
  CHECK(calls_in("*") == "30");
  CHECK(calls_in("out-n1.json") == "10");
  CHECK(calls_in("out-n1.json out-n2.json") == "30");
  CHECK(contains(notes_on("out-n1.json out-n2.json"), "count twice"));
  leave("run-steps 1 dump clear 2 dump 2 dump clear 8 dump 8 SIGKILL");
  CHECK(calls_in(".") == "21");
}

TEST_CASE("the parts of a rotation are one trace in each format, with a crash's journal too") {
  for (std::string const suffix : {"json", "pftrace", "tracelet"}) {
    INFO(suffix);
    std::string const output = "out." + suffix;
    std::string const program =
        "TRACELET_OUTPUT=" + output + " TRACELET_ROTATE=size=32K run-steps ";
    leave(program + "5000 await out-n2." + suffix + " 7 SIGKILL");
    auto const rows = rows_of("tracelet summary left/" + output);
    csv_row const main = row_named(rows, "main"), multiply = row_named(rows, "multiply");
    CHECK(main.at("calls") + " " + multiply.at("calls") == "1 5007");
    double self_us = 0;  // the tracer may have a span too
    for (csv_row const& row : rows) self_us += std::stod(row.at("self_us"));
    CHECK(self_us == doctest::Approx(std::stod(main.at("total_us"))));

    in_left(program + "4000");  // a restart
    CHECK(calls_in(".", "main") == "1");
    CHECK(contains(notes_on("."), "of an earlier run"));
    CHECK(in_left("tracelet convert . -o .whole.json").status == 0);
    CHECK(calls_in(".whole.json") == "4000");
  }
}

TEST_CASE("record collects journals and dumps, and every run of its program") {
  leave(R"(tracelet record -o all.json -- sh -c \
    'run-steps 10 dump 10 dump 10 fork; run-steps 100 SIGTERM')");
  CHECK(in_left("ls -A").out == "all.json\n");
  CHECK(calls_in("all.json") == "131");
}

TEST_CASE("the open spans of a program that hangs last until now, but not those of a copy") {
  leave(R"(run-steps mark .ready await .go SIGKILL &
      for _ in $(seq 3000); do [ -e .ready ] && break; sleep 0.01; done
      cp out.json.tracelet .copy; sleep 0.3
      tracelet summary out.json --format csv >.live; tracelet summary .copy --format csv >.copied
      : >.go; wait)");
  auto const total_us = [](std::string const& file) {
    return std::stod(row_named(parse_csv(read_file("left/" + file)), "main").at("total_us"));
  };
  CHECK(total_us(".live") - total_us(".copied") >= 290'000);
}

TEST_CASE("a program under record is found by the name of its output") {
  leave(R"(tracelet record -o r.json -- run-steps 3 mark .ready await .go &
      for _ in $(seq 3000); do [ -e .ready ] && break; sleep 0.01; done
      tracelet top r.json --count 1 >.top; tracelet summary r.json --format csv >.summary
      : >.go; wait)");
  CHECK(contains(read_file("left/.top"), "running"));
  CHECK(row_named(parse_csv(read_file("left/.summary")), "multiply").at("calls") == "3");
}

TEST_CASE("top lists only the threads that are alive") {
  leave(R"(run-steps threads mark .ready await .go SIGKILL &
      for _ in $(seq 3000); do [ -e .ready ] && break; sleep 0.01; done
      tracelet top . --count 1 --last 1h --format csv >.running
      : >.go; wait
      tracelet top . --count 1 --last 1h --format csv >.killed)");
  auto const threads_in = [](std::string const& file) {
    auto rows = parse_csv(read_file("left/" + file));
    std::erase_if(rows, [](csv_row const& row) { return row.at("table") != "threads"; });
    return rows;
  };
  auto const running = threads_in(".running");
  CHECK(running.size() == 2);
  CHECK(contains(column(running, "inside"), "main"));
  CHECK(contains(column(running, "thread"), "idle"));
  CHECK(column(threads_in(".killed"), "inside") == "main");
}

TEST_CASE("top finds a journal that is older than hundreds of other files") {
  result const watched = leave(R"(run-steps 1 mark .ready await .go &
      for _ in $(seq 3000); do [ -e .ready ] && break; sleep 0.01; done
      echo '[{"ph":"X","name":"a","ts":0,"dur":1}]' | tracelet convert - -o .other.tracelet
      for n in $(seq 300); do cp .other.tracelet $n.tracelet; done
      touch -d yesterday out.json.tracelet
      tracelet top . --count 1; : >.go; wait)");
  CHECK(contains(watched.out, "running"));
}

TEST_CASE("top watches a default tracer, also while it rotates, and ends with it") {
  for (std::string const setting : {"", "TRACELET_ROTATE=every=20ms"}) {
    INFO(setting);
    result const watched = leave(R"(run-steps 1 SIGKILL
      await() { for _ in $(seq 3000); do "$@" && return; sleep 0.01; done; return 1; }
      )" + setting + R"( run-steps 100 mark .ready await .go &
      await test -e .ready
      [ -z ")" + setting + R"(" ] || await test -e out-n1.json
      tracelet top . --count 1 --last 1h --format csv >.folder
      tracelet top out.json --count 1 --last 1h --format csv >.named
      tracelet top out-2.json.tracelet --count 1 --last 1h --format csv >.journal
      tracelet top out.json --every 10ms >.plain & watcher=$!
      await grep -q running .plain; : >.go; wait $watcher; status=$?; wait; exit $status)");
    CHECK(watched.status == 0);
    CHECK(contains(watched.err, "the program has ended"));
    for (std::string const file : {".folder", ".named", ".journal"}) {
      auto const rows = parse_csv(read_file("left/" + file));
      CHECK(std::stod(row_named(rows, "multiply").at("calls_per_second")) > 0);
      CHECK(contains(column(rows, "inside"), "main"));
    }
  }
}

}  // namespace
