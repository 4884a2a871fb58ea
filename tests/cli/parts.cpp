// Spans that are part of others, from a program through every format to the model.

#include <doctest/doctest.h>

#include <cstdlib>
#include <set>
#include <sstream>
#include <string>
#include <tracelet/analysis/read_trace.hpp>

#include "analysis/model/trace_model.hpp"
#include "run.hpp"

namespace parts_test {
namespace {

using namespace cli_test;
using namespace tracelet::analysis;

std::string joined(std::multiset<std::string> const& all) {
  std::string text;
  for (std::string const& one : all) text += one + "; ";
  return text;
}

/// "whole: parts" and "from > to", as the model has them.
std::string links_in(std::string const& path) {
  trace_model model({.parts = true, .flows = true});
  std::istringstream in(read_file(path));
  tracelet::read_trace(in, path, model, model.needed_input());
  auto const name = [&](std::uint32_t position) {
    return std::string(model.labels().name(model.at(position).label));
  };
  std::multiset<std::string> links;
  model.for_each([&](model_span const& span) {
    std::string parts;
    for (std::uint32_t const part : model.parts_of(span)) {
      parts += " " + name(part);
      CHECK(std::ranges::count(model.wholes_of(model.at(part)), span.position) == 1);
    }
    if (!parts.empty()) links.insert(name(span.position) + ":" + parts);
    for (span_flow const& flow : model.flows().into(span.position)) {
      links.insert(name(flow.from) + " > " + name(flow.to));
      CHECK(!model.flows().out_of(flow.from, flow.from + 1).empty());
    }
  });
  return joined(links);
}

/// "parent/child" for the async spans.
std::string nesting_in(std::string const& path) {
  auto const rows =
      parse_csv(run("tracelet convert --flatten " + path + " -o flat.csv; cat flat.csv").out);
  std::map<std::string, std::string> names;
  for (csv_row const& row : rows) names[row.at("span_id")] = row.at("name");
  std::multiset<std::string> pairs;
  for (csv_row const& row : rows) {
    if (row.at("async") == "true") pairs.insert(names[row.at("parent_id")] + "/" + row.at("name"));
  }
  return joined(pairs);
}

void serve(std::string const& output, std::string const& words = "",
           std::string const& setting = "") {
  run("rm -rf served; mkdir served; " + setting + " TRACELET_OUTPUT=served/" + output +
      " requests " + words);
}

void convert(std::string const& words) { REQUIRE(run("tracelet convert " + words).status == 0); }

constexpr std::string_view all_links =
    "first: queued beside batch reply; last: in last; queued > reply; queued: inner; "
    "second: batch reply; serve > batch; serve: batch; ";
constexpr std::string_view all_nesting = "/beside; /first; /second; first/queued; queued/inner; ";

TEST_CASE("parts and flows survive every format, and every conversion") {
  for (std::string const first : {"json", "pftrace", "tracelet"}) {
    serve("t." + first);
    std::string last = "served/t." + first;
    int turn = 0;
    for (std::string const next : {"pftrace", "json", "pftrace", "tracelet", "json", "csv"}) {
      INFO(first, " as ", last);
      CHECK(links_in(last) == all_links);
      CHECK(nesting_in(last) == all_nesting);
      std::string const converted = "served/" + std::to_string(++turn) + "." + next;
      convert(std::exchange(last, converted) + " -o " + converted);
    }
    CHECK(run("grep -o part_of " + last + " | wc -l").out == "9\n");
    CHECK(!contains(read_file(last), "tracelet.part,"));
  }
}

TEST_CASE("parts survive a kill, a rotation and a fork") {
  serve("t.json", "kill");
  convert("served/t.json -o whole.json");
  CHECK(links_in("whole.json") == all_links);

  serve("t.json", "long", "TRACELET_ROTATE=size=32K");
  convert("served/t.json -o whole.json");
  CHECK(links_in("whole.json") == all_links);

  serve("t.json", "fork");
  convert("served -o whole.json");
  REQUIRE(run("tracelet merge served/*.json -o merged.json").status == 0);
  for (char const* const path : {"whole.json", "merged.json"}) {
    CHECK(links_in(path) ==
          "child: in child; first: queued beside batch reply; last: in last; queued > reply; "
          "queued: inner; second: batch reply child; serve > batch; serve: batch; ");
  }
}

TEST_CASE("a merge keeps the parts of each trace apart, even those of a copy") {
  serve("t.json");
  REQUIRE(run("cp served/t.json copy.json; TRACELET_OUTPUT=other.json requests; "
              "tracelet merge served/t.json copy.json other.json -o merged.tracelet")
              .status == 0);
  std::string thrice;
  std::istringstream each{std::string(all_links)};
  for (std::string link; std::getline(each >> std::ws, link, ';');) {
    for (int copy = 0; copy < 3; ++copy) thrice += link + "; ";
  }
  CHECK(links_in("merged.tracelet") == thrice);
}

TEST_CASE("a flat table has each span's wholes in one cell") {
  serve("t.json");
  convert("--flatten served/t.json -o flat.csv");
  auto const rows = parse_csv(read_file("flat.csv"));
  auto const id = [&](char const* name) {
    return row_named(rows, name).at("arg.tracelet.context");
  };
  auto const wholes = [&](char const* name) {
    return row_named(rows, name).at("arg.tracelet.part_of");
  };
  CHECK(wholes("queued") == id("first"));
  CHECK(wholes("batch") == "[" + id("first") + "," + id("second") + "," + id("serve") + "]");
  CHECK(wholes("reply") == "[" + id("second") + "," + id("first") + "]");
  CHECK(wholes("first").empty());
}

std::string async(std::string const& name, int from, int to, std::string const& args) {
  std::string const head =
      R"({"name":")" + name + R"(","cat":"c","id":")" + name + R"(","pid":1,"tid":1,"ts":)";
  return head + std::to_string(from) + R"(,"ph":"b","args":{)" + args + "}}," + head +
         std::to_string(to) + R"(,"ph":"e"})";
}

TEST_CASE("an async part nests if it has one whole, and fits beside the parts before it") {
  std::string const of_request = R"("tracelet.part_of":1)";
  write_trace("nested.json",
              async("late", 60, 90, of_request + R"(,"n":5)") + "," +
                  async("request", 0, 100, R"("tracelet.context":1)") + "," +
                  async("early", 10, 40, of_request) + "," + async("across", 30, 50, of_request) +
                  "," + async("outlives", 95, 120, of_request) + "," +
                  async("shared", 50, 55, R"("tracelet.part_of":[1,2])") + "," +
                  async("orphan", 1, 2, R"("tracelet.part_of":77)") + "," +
                  async("ping", 200, 210, R"("tracelet.context":3,"tracelet.part_of":[4,3])") +
                  "," + async("pong", 200, 210, R"("tracelet.context":4,"tracelet.part_of":3)"));
  CHECK(nesting_in("nested.json") ==
        "/across; /orphan; /outlives; /ping; /pong; /request; /shared; request/early; "
        "request/late; ");
  CHECK(std::stod(row_named(rows_of("tracelet summary nested.json"), "request").at("self_us")) ==
        40);
  CHECK(links_in("nested.json") ==
        "ping: pong; pong: ping; request: early across shared late outlives; ");
}

TEST_CASE("other tools' arrows bind to the span around them, or to the next") {
  write_trace("arrows.json", R"(
    {"name":"outer","ph":"X","pid":1,"tid":1,"ts":0,"dur":50},
    {"name":"before","ph":"X","pid":1,"tid":1,"ts":1,"dur":2},
    {"name":"step","ph":"X","pid":1,"tid":2,"ts":10,"dur":10},
    {"name":"next","ph":"X","pid":1,"tid":2,"ts":40,"dur":10},
    {"name":"a","cat":"c","ph":"s","id":1,"pid":1,"tid":1,"ts":5},
    {"name":"a","cat":"c","ph":"t","id":1,"pid":1,"tid":2,"ts":15},
    {"name":"a","cat":"c","ph":"f","id":1,"pid":1,"tid":2,"ts":30},
    {"name":"b","cat":"c","ph":"f","bp":"e","id":1,"pid":1,"tid":2,"ts":45})");
  CHECK(links_in("arrows.json") == "outer > step; step > next; ");
}

TEST_CASE("Perfetto shows parts as nesting and arrows" * doctest::test_suite("shared") *
          doctest::skip(std::getenv("PERFETTO_DIR") == nullptr)) {
  serve("t.pftrace");
  run("TRACELET_OUTPUT=served/plain.json requests");
  convert("served/plain.json -o served/converted.pftrace");
  for (std::string const path : {"served/t.pftrace", "served/converted.pftrace"}) {
    INFO(path);
    // JSON cannot bind the program's own arrow from an async span, so that is left out.
    result const seen =
        run("node '" TRACELET_SHARED_DIR "/viewers/perfetto_sql.mjs' " + path + R"sql( "
        select group_concat(pair, ', ') seen from (
          select a.name || '>' || b.name pair from flow
            join slice a on a.id = slice_out join slice b on b.id = slice_in
            where b.name != 'reply' or a.name in ('first', 'second')
          union all select p.name || '/' || s.name from slice s
            join slice p on p.id = s.parent_id join process_track t on t.id = s.track_id
          order by 1)")sql");
    CHECK(seen.status == 0);
    CHECK(seen.out ==
          "seen\nfirst/queued, first>batch, first>beside, first>queued, first>reply, "
          "last>in last, queued/inner, queued>inner, second>batch, second>reply, serve>batch, "
          "serve>batch\n");
  }
}

}  // namespace
}  // namespace parts_test
