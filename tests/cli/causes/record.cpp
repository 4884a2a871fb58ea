#include <doctest/doctest.h>

#include <cstdio>
#include <string>

#include "analysis/export/trace/csv_writer.hpp"
#include "analysis/import/perf_script.hpp"
#include "run.hpp"

namespace {

using namespace cli_test;

TEST_CASE("record switches a program on, and leaves only its trace") {
  REQUIRE(
      run("mkdir alone && TRACELET=off tracelet record -o alone/run.tracelet -- example-runtime")
          .status == 0);
  CHECK(run("ls -A alone").out == "run.tracelet\n");
  CHECK(!rows_of("tracelet summary alone/run.tracelet").empty());
}

TEST_CASE("it collects the children, and passes on the arguments and the status") {
  result const done = run(
      R"(tracelet record -o 'kids{n}.json' -- sh -c 'example-runtime >&2 & example-runtime >&2; printf "%s|" "$@"; exit 7' sh '$HOME; x' '' '[a,b]' --help -o --)");
  CHECK(done.status == 7);
  CHECK(done.out == "$HOME; x||[a,b]|--help|-o|--|");
  CHECK(rows_of("tracelet summary 'kids{n}.json' --by process").size() == 2);
}

TEST_CASE("it passes signals both ways") {
  CHECK(run("tracelet record -o died.json -- sh -c 'example-runtime; kill -TERM $$' >/dev/null; "
            "echo $?")
            .out == "143\n");
  CHECK(!read_file("died.json").empty());
  result const sent = run(
      R"(tracelet record -o sent.json -- sh -c 'trap "exit 9" TERM; : >is-ready; while :; do sleep 0.01; done' &
      until [ -e is-ready ]; do sleep 0.01; done; kill $!; wait $!)");
  CHECK(sent.status == 9);
}

TEST_CASE("it says what is missing, before the program starts") {
  CHECK(run("tracelet record -o lacking.json -- no-such-program").status == 127);
  CHECK(contains(run("tracelet record -o lacking.json -- true").err, "wrote no trace"));
  CHECK(run("tracelet record -o lacking.txt -- touch has-run").status == 2);
  write_file("perf", "#!/bin/sh\necho Access is limited. >&2; exit 255\n");
  result const refused = run(
      "chmod +x perf; PATH=$PWD:$PATH tracelet record --sample -o lacking.json -- touch has-run");
  CHECK(contains(refused.err, "perf said: Access is limited."));
  CHECK(contains(run("command=$(command -v tracelet); PATH=/none $command record --sample -o "
                     "lacking.json -- /bin/touch has-run")
                     .err,
                 "linux-perf"));
  CHECK(run("ls | grep -e has-run -e lacking").out.empty());
}

TEST_CASE("perf's text becomes samples and times off the CPU") {
  tracelet::analysis::string_sink text;
  tracelet::analysis::csv_writer writer(text);
  tracelet::analysis::perf_script script(writer, -5'000'000'000, 1000);
  for (char const* const line :
       {"   12/13    5.000001000: ", "\t  50c26 f<void (int)> (/my (old) libs/a.so)",
        "\t  1 [unknown] (/lib/b.so)", "\t  2 [unknown] (/lib/b.so)", "",
        "   12/13    5.000002000: PERF_RECORD_SWITCH OUT preempt",
        "   12/13    5.000005000: PERF_RECORD_SWITCH IN   ",
        "    0/0     0.000000000: PERF_RECORD_LOST lost 4"}) {
    script.read_line(line);
  }
  writer.finish({});
  CHECK(
      text.text ==
      R"json(instant,f<void (int)>,sample,12,13,1.000,,,"{""period_ns"":1000,""stack"":[""[b.so]"",""f<void (int)>""]}"
async_span,(preempted),off_cpu,12,13,2.000,3.000,13,{}
)json");
  CHECK(script.lost() == 4);
}

TEST_CASE("the real perf's samples fall into the spans" * doctest::test_suite("perf")) {
  result const done =
      run("tracelet record --sample --frequency 4999 -o real.json -- example-runtime");
  if (contains(done.err, "perf cannot sample"))
    return void(std::puts("Skipped: perf is not allowed here"));
  REQUIRE_MESSAGE(done.status == 0, done.err);
  CHECK(!rows_of("tracelet summary real.json --samples --name '*'").empty());
}

}  // namespace
