// Loads our protobuf files into the real Perfetto, and asks it in SQL what it sees.

#include <doctest/doctest.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>
#include <thread>
#include <tracelet/format/json/writer.hpp>
#include <tracelet/format/perfetto/writer.hpp>
#include <tracelet/tracelet.hpp>

#include "traces.hpp"

using namespace formats;

namespace {

bool const no_viewer =
    std::getenv("PERFETTO_DIR") == nullptr || std::string_view(SHARED_DIR).empty();

/// The rows of the queries, and then any problems with the import.
std::string ask_file(std::string const& path, std::vector<std::string> const& queries) {
  std::string command = "node \"" SHARED_DIR "/viewers/perfetto_sql.mjs\" " + path;
  for (std::string const& query : queries) command += " \"" + query + '"';
  int const status = std::system((command + " >viewed.txt 2>&1").c_str());
  std::ostringstream answer;
  answer << std::ifstream("viewed.txt").rdbuf();
  CHECK((status == 0) == (answer.str().find("problem: ") == std::string::npos));
  return answer.str();
}

std::string ask(std::string const& trace, std::vector<std::string> const& queries) {
  std::ofstream("viewed.trace", std::ios::binary) << trace;
  return ask_file("viewed.trace", queries);
}

char const* const flows =
    "select a.name || '>' || b.name flow from flow join slice a on a.id = slice_out "
    "join slice b on b.id = slice_in order by 1";

char const* const places =
    "select s.name, ifnull(s.category, '') category, ts, dur, depth, tid, "
    "ifnull(t.upid, p.upid) in (select upid from process where pid != 0) in_process "
    "from slice s left join thread_track tt on tt.id = track_id left join thread t using (utid) "
    "left join process_track p on p.id = track_id order by 3, 1, 4";

/// Perfetto files arguments under "args." from JSON and under "debug." from protobuf.
char const* const arguments =
    "select ts, name, substr(key, instr(key, '.')) path, "
    "iif(real_value = round(real_value), cast(real_value as int), display_value) value from slice "
    "join args using (arg_set_id) where key glob 'args.*' or key glob 'debug.*' order by 1, 2, 3";

char const* const counters =
    "select name, ts, value from counter join process_counter_track t on t.id = track_id "
    "order by 1, 2";

char const* const names =
    "select pid, p.name, tid, t.name from thread t join process p using (upid) "
    "where t.name is not null and tid != 0 order by 1, 3";

/// Returns what both show.
std::string check_same_as_json(std::invocable<event_sink&> auto const& play) {
  std::vector<std::string> const everything = {places, arguments, counters, names, flows};
  std::string seen = ask(write_with<perfetto_writer>(play), everything);
  CHECK(seen == ask(write_with<json_writer>(play), everything));
  CHECK(seen.find("problem") == std::string::npos);
  return seen;
}

char const* const slices =
    "select group_concat(row, ', ') slices from (select s.name || ' ' || ts || '+' || dur || "
    "' at ' || depth || iif(t.name is null, '', ' on ' || t.name) row from slice s "
    "join track t on t.id = track_id order by ts, dur desc)";

}  // namespace

TEST_SUITE_BEGIN("viewer" * doctest::skip(no_viewer));

TEST_CASE("Perfetto sees the same in protobuf as in JSON") {
  std::string const sample = check_same_as_json(play_sample);
  CHECK(sample.find("memory share\t5000\t0.3\n") != std::string::npos);
  CHECK(sample.find("10\tsample\t11\tmain\n") != std::string::npos);
  CHECK(
      sample.ends_with("name>reduce\nbad \uFFFD name>tile\ncopy>kernel\nload>copy\ntile>reduce\n"));
  std::string const random = check_same_as_json(
      [](event_sink& sink) { play_random(sink, {.steps = 3000, .viewable = true}); });
  CHECK(std::ranges::count(random, '\n') > 3000);
}

TEST_CASE("a program's arrows and device tracks arrive from both formats") {
  using trace =
      tracer<clock::manual, output::on_demand<output::tee<output::json<>, output::perfetto<>>>>;
  auto const wait = [] { clock::manual::advance(100); };
  track<trace> device("GPU 0", 5000, 2e9);
  wait();
  {
    TRACELET_SCOPE(trace, "launch", flow_out(1));
    wait();
  }
  TRACELET_TRACK_SPAN(device, "kernel", 5600, 6000, flow_in(1), flow_out(2));
  TRACELET_TRACK_SPAN(device, "tile", 5600, 5800);
  clock::manual::advance(400);
  std::thread([&] {
    TRACELET_THREAD_NAME(trace, "reader");
    TRACELET_SCOPE(trace, "read back", flow_in(2));
    wait();
  }).join();
  REQUIRE(trace::dump("recorded.json"));

  for (char const* path : {"recorded.json", "recorded.pftrace"}) {
    CHECK(ask_file(path, {"select s.name, ts, dur, depth, t.name thread from slice s join "
                          "thread_track tt on tt.id = track_id join thread t using (utid) "
                          "where s.name != 'launch' order by 2, 4",
                          flows}) ==
          "name\tts\tdur\tdepth\tthread\nkernel\t300\t200\t0\tGPU 0\ntile\t300\t100\t1\tGPU 0\n"
          "read back\t600\t100\t0\treader\nflow\nkernel>read back\nlaunch>kernel\n");
  }
}

TEST_CASE("every span keeps its times, whatever its order, ties and overlaps") {
  std::string const trace = write_with<perfetto_writer>([](event_sink& sink) {
    sink.start({});
    thread_script device(sink, 1, 2);
    device.span("child", 10, 20);
    device.span("across", 30, 60);
    device.span("parent", 10, 40);
    device.write({.kind = event_kind::flow_start, .name = "f", .time_ns = 10});
    device.write({.kind = event_kind::flow_end, .name = "f", .time_ns = 30});
    sink.flush({});
    device.span("late", 35, 70);
    device.span("next", 80, 90);
    thread_script main(sink, 1, 1);
    main.begin("early", 100);
    main.begin("inner", 110);
    main.begin("inmost", 115);
    main.end(120, {}, 2);
    main.end(130, {}, 1);
    main.end(140);
    main.span("whole", 105, 150);
    sink.finish({});
  });
  CHECK(ask(trace, {slices, flows}) ==
        "slices\nparent 10+30 at 0, child 10+10 at 1, across 30+30 at 0 on overlapping, "
        "late 35+35 at 0 on overlapping, next 80+10 at 0, early 100+20 at 0, "
        "whole 105+45 at 0 on overlapping, inner 110+10 at 1, inmost 115+5 at 2, "
        "inner 120+10 at 0, inmost 120+10 at 1, inmost 130+10 at 0\nflow\nchild>across\n");
}

TEST_CASE("random spans full of ties keep their times, and a sample that is NaN is counted") {
  std::string const trace = write_with<perfetto_writer>([](event_sink& sink) {
    std::mt19937 random(1);
    sink.start({});
    for (int i = 0; i < 3000; ++i) {
      auto const from = static_cast<std::int64_t>(random() % 60) + i / 500 * 50;
      auto const duration = static_cast<std::int64_t>(random() % 8);
      std::string const name = std::to_string(from) + "+" + std::to_string(duration);
      thread_script(sink, 1, 1 + static_cast<std::uint32_t>(random() % 9))
          .write({.kind = i % 4 == 0 ? event_kind::async_span : event_kind::span,
                  .name = name,
                  .time_ns = from,
                  .duration_ns = duration});
      if (i % 500 == 0) sink.flush({});
    }
    field const sample = real_field("value", std::nan(""));
    sink.write({.kind = event_kind::counter, .pid = 1, .tid = 1, .args = {&sample, 1}});
    sink.finish({});
  });
  CHECK(ask(trace, {"select count(*) n, sum(name = ts || '+' || dur) kept from slice",
                    "select int_value n from metadata where name glob '*omitted_counter*'"}) ==
        "n\tkept\n3000\t3000\nn\n1\n");
}

TEST_CASE("hundreds of overlapping spans, and tables that were forgotten, lose nothing") {
  std::string const trace = write_with<perfetto_writer>([](event_sink& sink) {
    thread_script device(sink, 2, 1'000'000);
    for (std::int64_t i = 0; i < 2000; ++i) {
      if (i < 300) device.span("stair", i, i + 200);
      device.write(
          {.kind = event_kind::async_span, .name = "wait", .time_ns = i, .duration_ns = 200});
    }
    play_endless_requests(sink, 9000);
  });
  CHECK(ask(trace, {"select substr(name, 1, 7) kind, count(*) n, count(distinct name) names, dur "
                    "from slice group by 1, 4",
                    "select count(*) < 400 few from track where name = 'wait'"}) ==
        "kind\tn\tnames\tdur\naccept\t9000\t1\t1\nrequest\t9000\t9000\t2\nserve\t1\t1\t9000000\n"
        "stair\t300\t1\t200\nwait\t2000\t1\t200\nfew\n1\n"
        "problem: traced_buf_trace_writer_packet_loss data_loss 8000\n");
}

TEST_CASE("a fresh writer finishes a flushed file, and Perfetto shows the trace's details") {
  field const details[] = {{field_kind::array, "sites"}, {field_kind::object},
                           text_field("file", "a.cpp"),  {field_kind::close},
                           {field_kind::close},          real_field("speed", 1.5)};
  string_sink out;
  scratch memory;
  perfetto_writer writer(out, memory);
  writer.start({});
  thread_script(writer, 1, 1).span("held", 1, 3);
  writer.flush({});
  perfetto_writer(out, memory)
      .finish({.base_time_ns = 1'700'000'000'123'456'789,
               .rank = 2,
               .dropped_events = 7,
               .overwritten_events = 8,
               .details = details});
  CHECK(
      ask(out.bytes, {slices,
                      "select name, ifnull(int_value, str_value) value from metadata "
                      "where name glob 'cr-2-*' order by 1",
                      "select value from stats where name = 'traced_buf_chunks_overwritten'"}) ==
      "slices\nheld 1+2 at 0\nname\tvalue\ncr-2-base_time_ns\t1700000000123456789\n"
      "cr-2-dropped_events\t7\ncr-2-overwritten_events\t8\ncr-2-rank\t2\ncr-2-sites.0.file\ta.cpp\n"
      "cr-2-speed\t1.5\nvalue\n8\nproblem: traced_buf_trace_writer_packet_loss data_loss 7\n");
}

TEST_SUITE_END();
