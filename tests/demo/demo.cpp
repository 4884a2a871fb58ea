// Runs the demo once, and looks at its trace with a JSON parser, the command and the real Perfetto.

#include <doctest/doctest.h>
#include <rapidjson/document.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <sstream>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "run.hpp"

namespace {

constexpr int batches = 3;
constexpr int requests = 5 * batches;
constexpr int blocks = 2 * requests;

struct expectation {
  int calls, depth;
};

std::map<std::string, expectation> const spans = {{"demo::load_network", {1, 0}},
                                                  {"demo::serve_batch", {batches, 0}},
                                                  {"demo::receive", {batches, 1}},
                                                  {"submit", {requests, 1}},
                                                  {"wait", {batches, 1}},
                                                  {"reply", {batches, 1}},
                                                  {"infer", {requests, 0}},
                                                  {"block", {blocks, 1}},
                                                  {"classes", {requests, 1}},
                                                  {"demo::block::attention", {blocks, 2}},
                                                  {"demo::block::feed_forward", {blocks, 2}},
                                                  {"norm", {2 * blocks, 3}},
                                                  {"query", {blocks, 3}},
                                                  {"key", {blocks, 3}},
                                                  {"transpose", {blocks, 3}},
                                                  {"value", {blocks, 3}},
                                                  {"scores", {blocks, 3}},
                                                  {"softmax", {blocks, 3}},
                                                  {"mix", {blocks, 3}},
                                                  {"residual", {2 * blocks, 3}},
                                                  {"up", {blocks, 3}},
                                                  {"gelu", {blocks, 3}},
                                                  {"down", {blocks, 3}}};

/// Without flags RapidJSON takes no comment, trailing comma, NaN or text after the end.
rapidjson::Value const& trace() {
  static rapidjson::Document const parsed = [] {
    cli_test::result const ran = cli_test::run("'" DEMO "'");
    REQUIRE(ran.status == 0);
    CHECK(ran.err == "tracelet: wrote trace-demo.json\n");
    rapidjson::Document document;
    document.Parse<rapidjson::kParseValidateEncodingFlag>(
        cli_test::read_file("trace-demo.json").c_str());
    REQUIRE_FALSE(document.HasParseError());
    return document;
  }();
  return parsed;
}

/// Without the tracer's own spans, which a busy machine may cause at any time.
std::vector<rapidjson::Value const*> events(char const* phase, bool only_the_tracers = false) {
  std::vector<rapidjson::Value const*> found;
  for (rapidjson::Value const& event : trace()["traceEvents"].GetArray()) {
    if (event["ph"] == phase && (event["cat"] == "tracelet") == only_the_tracers)
      found.push_back(&event);
  }
  return found;
}

long long nanoseconds(rapidjson::Value const& microseconds) {
  return std::llround(microseconds.GetDouble() * 1000);
}

/// The rows of Perfetto's answer. The import must have no problems.
std::string ask_perfetto(std::string const& query) {
  std::size_t const slices = events("X").size() + events("X", true).size() + events("i").size();
  cli_test::result const answer = cli_test::run(
      "node '" TRACELET_SHARED_DIR "/viewers/perfetto_sql.mjs' --slices=" + std::to_string(slices) +
      " trace-demo.json \"" + query + '"');
  REQUIRE_MESSAGE(answer.status == 0, answer.err);
  return answer.out.substr(answer.out.find('\n') + 1);
}

bool const no_viewer =
    std::getenv("PERFETTO_DIR") == nullptr || std::string_view(TRACELET_SHARED_DIR).empty();

}  // namespace

TEST_CASE("the trace is strict JSON, and has every event") {
  std::map<std::string, int> calls;
  for (auto const* event : events("X")) ++calls[(*event)["name"].GetString()];
  CHECK(calls.size() == spans.size());
  for (auto const& span : spans) CHECK_MESSAGE(calls[span.first] == span.second.calls, span.first);
  CHECK(events("i").size() == batches);
  CHECK(events("C").size() == 2 * requests);
  CHECK(events("s").size() == requests);
  CHECK(events("f").size() == requests);
  CHECK(trace()["otherData"]["dropped_events"].GetInt() == 0);
}

TEST_CASE("a struct is an object among the arguments") {
  auto const all = events("X");
  auto const up = std::ranges::find_if(all, [](auto* event) { return (*event)["name"] == "up"; });
  REQUIRE(up != all.end());
  CHECK((**up)["args"]["b"]["rows"].GetInt() == 128);
  CHECK((**up)["args"]["b"]["columns"].GetInt() == 512);
}

TEST_CASE("the command finds the operators") {
  trace();
  auto const rows = cli_test::rows_of("tracelet ops trace-demo.json --table operators");
  CHECK(rows.size() == 6);
  CHECK(cli_test::row_named(rows, "MatMul").at("calls") == std::to_string(7 * blocks + requests));
  CHECK(cli_test::row_named(rows, "Softmax").at("calls") == std::to_string(blocks));
}

TEST_SUITE_BEGIN("viewer" * doctest::skip(no_viewer));

TEST_CASE("Perfetto shows each span at its time and depth, on its thread") {
  std::istringstream rows(ask_perfetto(
      "select s.name, ts, dur, depth, tid from slice s join thread_track t on t.id = track_id "
      "join thread using (utid) where s.name != 'tracelet: journal' order by tid, ts, depth"));
  auto written = events("X");
  std::ranges::sort(written, {}, [](auto* event) {
    return std::tuple((*event)["tid"].GetInt64(), nanoseconds((*event)["ts"]),
                      spans.at((*event)["name"].GetString()).depth);
  });
  for (auto const* event : written) {
    std::string name;
    long long start = 0, duration = 0, depth = 0, tid = 0;
    REQUIRE((rows >> name >> start >> duration >> depth >> tid).good());
    REQUIRE(name == (*event)["name"].GetString());
    CHECK(depth == spans.at(name).depth);
    CHECK(tid == (*event)["tid"].GetInt64());
    // Perfetto 47 may round a time down by a nanosecond.
    CHECK(std::abs(start - nanoseconds((*event)["ts"])) <= 1);
    CHECK(std::abs(duration - nanoseconds((*event)["dur"])) <= 1);
  }
}

TEST_CASE("Perfetto names the threads, and draws the arrows and the counter") {
  CHECK(ask_perfetto("select name from thread where name is not null and tid != 0 order by 1") ==
        "main\nworker 1\nworker 2\nworker 3\n");
  CHECK(ask_perfetto("select a.name, b.name, count(*) from flow join slice a on a.id = slice_out "
                     "join slice b on b.id = slice_in group by 1, 2") ==
        "submit\tinfer\t" + std::to_string(requests) + '\n');
  CHECK(ask_perfetto("select name, count(*) from counter join counter_track t on t.id = track_id "
                     "group by 1") == "queued jobs value\t" + std::to_string(2 * requests) + '\n');
}

TEST_SUITE_END();
