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

TEST_CASE("it samples without the kernel if it must, and a program needs no spans") {
  // The file has its header, and a record that 7 others were lost.
  std::uint64_t const data[] = {0, 0, 0, 0, 56, 24, 2 | std::uint64_t{24} << 48U, 0, 7};
  run("mkdir -p limited");
  write_file("limited/data",
             "PERFILE2" + std::string(reinterpret_cast<char const*>(data), sizeof data));
  write_file("limited/perf", R"sh(#!/bin/bash
if [ $1 = script ]; then
  printf '5/5 1.000: \n\t1 hot (/a)\n\t2 main (/a)\n\t3 _start (/a)\n\n'
  printf '5/5 1.001: \n\t1 deep (/a)\n\n5/5 1.009: PERF_RECORD_SWITCH OUT\n'
  exit
fi
[[ $* = *--user-callchains* ]] || exit 255
for word; do
  case $word in --output=*) cp limited/data "${word#*=}";; --control=*) answers=${word#*,};; esac
done
echo ack >&$answers
exec sleep 1000
)sh");
  result const done =
      run("chmod +x limited/perf; PATH=$PWD/limited:$PATH tracelet record --sample -o limited.json "
          "-- true");
  REQUIRE_MESSAGE(done.status == 0, done.err);
  CHECK(contains(done.err, "kernel is not sampled"));
  CHECK(contains(done.err, "try a lower --frequency: 7"));
  CHECK(contains(done.err, "(cut stack): 1"));
  CHECK(column(rows_of("tracelet summary limited.json --samples"), "function") == "deep hot");
  CHECK(contains(run("tracelet summary limited.json --samples").err, "perf lost: 7"));
  // The cut stack does not keep the others from leaving out what they share.
  auto const tree = rows_of("tracelet summary limited.json --tree");
  CHECK(row_named(tree, "hot").at("depth") == "1");
  CHECK(row_named(tree, "hot").at("sampled") == "true");
  CHECK(row_named(tree, "(cut stack)").at("depth") == "1");
  CHECK(row_named(tree, "deep").at("depth") == "2");
  CHECK(contains(run("tracelet report limited.json -o -").out, "(cut stack)"));
}

TEST_CASE("perf's text becomes samples and times off the CPU") {
  tracelet::analysis::string_sink text;
  tracelet::analysis::csv_writer writer(text);
  tracelet::analysis::perf_script script(writer, -5'000'000'000, 1000);
  for (char const* const line :
       {"   12/13    5.000001000: ", "\t  50c26 f<void (int)> (/my (old) libs/a.so)",
        "\t  1 [unknown] (/lib/b.so)", "\t  2 [unknown] (/lib/b.so)", "\t  3 _start (/a)", "",
        "   12/13    5.000002000: PERF_RECORD_SWITCH OUT preempt",
        "   12/13    5.000005000: PERF_RECORD_SWITCH IN   ", "   12/13    5.000006000: ",
        "\t  1 qsort (/lib/libc.so.6)", "", "   12/13    5.000007000: ", "\t  1 deep (/a)",
        "\t  ffffffffffffffff [unknown] ([unknown])"}) {
    script.read_line(line);
  }
  script.finish(4);
  writer.finish({});
  CHECK(
      text.text ==
      R"json(instant,f<void (int)>,sample,12,13,1.000,,,"{""period_ns"":1000,""stack"":[""_start"",""[b.so]"",""f<void (int)>""]}"
async_span,(preempted),off_cpu,12,13,2.000,3.000,13,{}
instant,qsort,sample,12,13,6.000,,,"{""period_ns"":1000,""stack"":[""(cut stack)"",""qsort""]}"
instant,deep,sample,12,13,7.000,,,"{""period_ns"":1000,""stack"":[""(cut stack)"",""deep""]}"
instant,(lost samples),sample,12,13,7.000,,,"{""lost"":4}"
)json");
  CHECK(script.cut_stacks() == 2);
}

TEST_CASE("a switch's sample gives blocked time its stack, and is no sample of work") {
  tracelet::analysis::string_sink text;
  tracelet::analysis::csv_writer writer(text);
  tracelet::analysis::perf_script script(writer, -5'000'000'000, 1000);
  for (char const* const line :
       {"1/1 5.000001: context-switches/period=1/: ",
        "\tffffffff823e9cec schedule ([kernel.kallsyms])", "\t  1 fsync (/lib/libc.so.6)",
        "\t  3 _start (/a)", "", "1/1 5.000002: PERF_RECORD_SWITCH OUT",
        "1/1 5.000005: PERF_RECORD_SWITCH IN",
        // This one's stack was lost, and then the returns of the next two.
        "1/1 5.000006: PERF_RECORD_SWITCH OUT", "1/1 5.000007: PERF_RECORD_SWITCH IN",
        "1/1 5.000008: PERF_RECORD_SWITCH OUT", "1/1 5.000020: context-switches/period=1/: ",
        "1/1 5.000030: PERF_RECORD_SWITCH IN", "1/1 5.000031: PERF_RECORD_SWITCH OUT",
        "2/2 5.000040: PERF_RECORD_LOST lost 9", "1/1 5.000050: PERF_RECORD_SWITCH IN"}) {
    script.read_line(line);
  }
  script.finish(0);
  writer.finish({});
  CHECK(text.text ==
        R"json(async_span,(blocked),off_cpu,1,1,2.000,3.000,1,"{""stack"":[""_start"",""fsync""]}"
async_span,(blocked),off_cpu,1,1,6.000,1.000,1,{}
)json");
  CHECK(script.samples() == 0);
}

TEST_CASE("the real perf sees where a program blocks" * doctest::test_suite("perf")) {
  result const done = run("tracelet record --sample -o blocks.json -- sampled --wait");
  if (contains(done.err, "perf cannot sample") || contains(done.err, "nor where threads block"))
    return void(std::puts("Skipped: perf is not allowed here"));
  REQUIRE_MESSAGE(done.status == 0, done.err);
  CHECK(run(R"(grep '(blocked).*"take_a_nap".*nanosleep' blocks.json)").status == 0);
  CHECK(run(R"(grep '(blocked).*"await_work".*pthread_cond_' blocks.json)").status == 0);
}

TEST_CASE("the real perf's samples fall into the spans" * doctest::test_suite("perf")) {
  result const done =
      run("tracelet record --sample --frequency 4999 -o real.json -- example-runtime");
  if (contains(done.err, "perf cannot sample"))
    return void(std::puts("Skipped: perf is not allowed here"));
  REQUIRE_MESSAGE(done.status == 0, done.err);
  CHECK(!rows_of("tracelet summary real.json --samples --name '*'").empty());
}

TEST_CASE("the real perf's stacks are whole, or say that they are not" *
          doctest::test_suite("perf")) {
  auto const stacks_with = [](std::string const& pattern) {
    return std::stoi(run("grep '\"stack\"' plain.json | grep -c '" + pattern + "'").out);
  };
  // Whether a library's old address misleads perf depends on where the new one happens to lie.
  for (int i = 0; i < 8; ++i) {
    result const done = run("tracelet record --sample -o plain.json -- sh -c 'sampled; true'");
    if (contains(done.err, "perf cannot sample"))
      return void(std::puts("Skipped: perf is not allowed here"));
    REQUIRE_MESSAGE(done.status == 0, done.err);
    CHECK(stacks_with(R"("main","sort_rows".*compare)") > 0);
    CHECK(stacks_with("cut stack.*compare") == 0);
  }
  CHECK(row_named(rows_of("tracelet summary plain.json"), "sampled").at("calls") == "2");
  CHECK(contains(column(rows_of("tracelet summary plain.json --tree"), "name"), "sort_rows"));

  CHECK(
      contains(run("tracelet record --sample -o plain.json -- sampled large").err, "(cut stack)"));
  CHECK(stacks_with(R"x("(cut stack)","large_frame","sort_rows")x") > 0);
}

}  // namespace
