// Scripts rely on every command, flag, choice and column below.

#include <doctest/doctest.h>

#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "sample.hpp"

namespace {

using namespace cli_test;
using words = std::vector<std::string>;

words const selecting = {"--by name",  "--by category",  "--by thread", "--by process",
                         "--by arg:n", "--category x,y", "--from 5us",  "--to 1ms",
                         "--skip 1",   "--fold-steps",   "--last 1s"};
words const picking = {"--name '*'", "--category x,Node", "--skip-steps 1", "--where n=3"};
words const grouping = {"--by step", "--by site", "--by name,arg:n,thread", "--jobs 1"};
words const on_device = {"--device-time"};
words const comparing = {"--paired", "--min-share 1"};
words const windows = {"--from 5us", "--from @1ms", "--to 1h", "--to @1h", "--last 1h"};
words const sorting = {"--sort name", "--reverse", "--top 1"};
words const printing = {"--format text", "--format markdown", "--format csv", "--format json"};
words const writing = {"-o - --format json",   "-o - --format pftrace", "-o - --format tracelet",
                       "-o - --format folded", "-o - --format csv",     "-o kept.json.gz",
                       "-o kept.pftrace",      "-o kept.tracelet",      "-o kept.folded",
                       "--output kept.csv"};

std::string const with_kernels = "'" TRACELET_TEST_DATA "/synthetic_ort_cuda.json'";

struct command {
  std::string name, inputs;
  std::vector<words> flags;
};

std::vector<command> const commands = {
    {"summary",
     "t.json t.json",
     {selecting, picking, grouping, sorting, printing, {"--tree", "--counters", "--samples"}}},
    {"ops",
     with_kernels,
     {printing,
      windows,
      picking,
      {"--table nodes", "--table top-nodes", "--table operators", "--table providers",
       "--table kernels", "--table kernel-operators", "--threshold 0.1", "--kernel-time-only",
       "--skip-runs 0", "--by shape", "--by arg:op_name"}}},
    {"gpu",
     with_kernels,
     {printing,
      sorting,
      windows,
      picking,
      {"--table time", "--table idle", "--table operators", "--table annotations",
       "--table kernels", "--table communication", "--table launches", "--table syncs",
       "--communication x"}}},
    {"summary", with_kernels, {on_device}},
    {"diff", with_kernels + " " + with_kernels, {on_device}},
    {"report", with_kernels + " -o -", {on_device}},
    {"convert", "t.json", {writing}},
    {"convert", "t.json -o -", {windows, picking, {"--flatten"}}},
    {"diff",
     "t.json t.json",
     {selecting,
      picking,
      grouping,
      sorting,
      printing,
      comparing,
      {"--fail-above 10", "--allow-incomplete"}}},
    {"diff", "steady.json steady.json", {{"--fail-unknown --fail-above 500"}}},
    {"merge", "t.json t.json", {writing, {"-o - --align A", "-o - --keep-pids"}}},
    {"merge", "t.json t.json -o -", {windows}},
    {"top",
     "'" TRACELET_TEST_DATA "/../../recording/fixtures/mapped-2.tracelet'",
     {sorting, printing, {"--last 1s", "--every 1s", "--count 1", "--name '*'"}}},
    {"tensors",
     "'" TRACELET_TEST_DATA "/tensors-v1.json'",
     {sorting,
      printing,
      windows,
      {"--atol 0.1", "--rtol 0.1", "--filter '*'", "--extract kept", "--only-bad"}}},
    {"slowest", "t.json C", {picking, windows, printing, {"--top 1", "--rollup", "--above 1us"}}},
    {"slowest",
     "'" TRACELET_TEST_DATA "/../../recording/fixtures/mapped-2.tracelet' '*'",
     {{"--follow --above 1us --save incidents --keep 1M"}}},
    {"report", "t.json", {{"-o kept.html", "--output kept.htm", "-o - --base t.json"}}},
    {"report", "t.json -o -", {selecting, picking, grouping, {"--arguments"}}},
    {"report", "t.json --base t.json -o -", {comparing}}};

TEST_CASE_FIXTURE(sample, "every documented command and flag is still taken") {
  write_trace(
      "steady.json",
      R"({"ph":"X","name":"a","ts":0,"dur":900},{"ph":"X","name":"a","ts":1000,"dur":900})");
  for (auto const& [name, inputs, lists] : commands) {
    for (words const& flags : lists) {
      for (std::string const& flag : flags) {
        std::ostringstream line;
        // A merge does not replace what `convert` wrote.
        line << "rm -f kept.json* kept.pftrace kept.tracelet; tracelet " << name << ' ' << inputs
             << ' ' << flag;
        result const done = run(line.str());
        CHECK_MESSAGE(done.status == 0, line.str(), ": ", done.err);
      }
    }
  }
  CHECK(run("tracelet --version").out.starts_with("tracelet "));
}

#ifdef __linux__
// causes/record.cpp runs programs. Only after all flags are taken does it miss one.
words const recording = {
    "-o kept.json",          "--output kept.json",          "-o kept --format json",
    "-o kept.json --sample", "-o kept.json --frequency 99", "-o kept.json --operators",
    "-o kept.json --shapes"};

TEST_CASE("record still takes its flags") {
  for (std::string const& flags : recording)
    CHECK(contains(run("tracelet record " + flags).err, "give the program to run"));
  CHECK(!contains(run("tracelet record -o kept.json --other").err, "give the program to run"));
}
#endif

TEST_CASE_FIXTURE(sample, "every table still has its columns") {
  std::string const gpu = "gpu " + with_kernels + " --table ";
  std::map<std::string, std::string> const tables = {
      {"summary t.json",
       "name,calls,total_us,self_us,self_percent,min_us,mean_us,p50_us,p90_us,p99_us,max_us,async,"
       "too_short"},
      {"summary t.json --samples", "name,samples,percent,function"},
      {"diff t.json t.json",
       "name,verdict,base_calls,new_calls,base_self_us,self_change_us,base_typical_us,new_typical_"
       "us,change_percent,low_percent,high_percent,async,regression,reason,cost_us"},
      {"slowest t.json C",
       "name,start_us,took_us,excess_us,where,cause,elsewhere,path,evidence,thread,args,command"},
      {"slowest t.json C --rollup", "where,cause,calls,excess_us"},
      {"convert t.json --flatten -o -",
       "span_id,parent_id,depth,name,category,pid,tid,thread,step,ts_us,dur_us,self_us,async,"
       "device"},
      {gpu + "time",
       "name,rank,span_us,busy_us,idle_us,idle_percent,compute_us,memory_us,communication_us,"
       "overlap_us"},
      {gpu + "idle", "name,calls,host_wait_us,kernel_wait_us,other_us,longest_us,at_us,host"},
      {gpu + "operators", "name,calls,total_us,percent"},
      {gpu + "annotations", "name,calls,total_us,percent"},
      {gpu + "kernels", "name,calls,total_us,percent,mean_us,p50_us,max_us,kind"},
      {gpu + "launches", "name,calls,shorter,total_delay_us,p50_delay_us,max_delay_us,launch"},
      {gpu + "syncs", "name,calls,total_us,max_us,in_operator,in_annotation"}};
  for (auto const& [words_given, columns] : tables) {
    std::string const line = "tracelet " + words_given + " --format csv | sed 1q";
    CHECK_MESSAGE(run(line).out.starts_with(columns), line, ": ", run(line).out);
  }
}

std::set<std::string> long_flags_in(std::string const& text) {
  std::set<std::string> found;
  std::istringstream in(text);
  for (std::string word; in >> word;) {
    if (word.starts_with("--")) found.insert(word);
  }
  return found;
}

TEST_CASE("--help shows just the commands and flags of the list") {
  std::map<std::string, std::string> listed;
  for (command const& c : commands) {
    for (words const& flags : c.flags) {
      for (std::string const& flag : flags) listed[c.name] += flag + " ";
    }
  }
#ifdef __linux__
  for (std::string const& flags : recording) listed["record"] += flags + " ";
  listed["compare"] = listed["diff"] + "--max-time --turns --operators --shapes --save --report ";
  listed["compare"].erase(listed["compare"].find("--paired"), 8);
#endif
  std::string names;
  for (auto const& [name, flags] : listed) {
    std::string const help = "tracelet " + name + " --help";
    CAPTURE(help);
    names += name + "\n";
    CHECK(contains(run(help).out, "Examples:\n  tracelet " + name + " "));
    std::string const shown = run(help + R"( | sed -nE 's/^  (-.,)?(--[a-z-]+).*/\2/p')").out;
    CHECK(long_flags_in(shown) == long_flags_in(flags + "--help"));
  }
  CHECK(run(R"(tracelet --help | awk '/^Subcommands/,/^$/ { if (/^  [a-z]/) print $1 }' | sort)")
            .out == names);
}

}  // namespace
