// Perfetto's protobuf as others write it. The field numbers are spelled out, so that they check the
// reader's.

#include <doctest/doctest.h>
#include <zlib.h>

#include <random>
#include <string>

#include "support.hpp"

namespace {

using namespace support;
using std::string;

string varint(std::uint64_t value) {
  string bytes;
  for (; value >= 0x80; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
  return bytes + static_cast<char>(value);
}
string number(unsigned id, std::uint64_t value) { return varint(id << 3U) + varint(value); }
string sized(unsigned id, string const& bytes) {
  return varint(id << 3U | 2U) + varint(bytes.size()) + bytes;
}
string flow(unsigned id, char value) { return varint(id << 3U | 1U) + value + string(7, '\0'); }

string packet(string const& fields, unsigned sequence = 1) {
  return sized(1, number(10, sequence) + fields);
}
string event(std::uint64_t time, string const& fields, string const& more = "") {
  return packet(number(8, time) + sized(11, fields) + more);
}
string begin(std::uint64_t time, string const& name, unsigned track = 1, string const& more = "") {
  return event(time, number(9, 1) + number(11, track) + sized(23, name) + more);
}
string end(std::uint64_t time, unsigned track = 1) {
  return event(time, number(9, 2) + number(11, track));
}
string clock(unsigned id, std::uint64_t time, string const& more = "") {
  return sized(1, number(1, id) + number(2, time) + more);
}

string const thread_track =
    packet(sized(60, number(1, 1) + sized(4, number(1, 10) + number(2, 11) + sized(5, "main"))));

string lines(string const& bytes) {
  string all;
  for (string const& line : read(bytes).events)
    all += line.starts_with("thread_name") ? "" : line + "\n";
  return all;
}

bool has(string const& text, string const& part) { return text.find(part) != string::npos; }

/// As Chromium starts a sequence: microseconds on a clock of its own, which leads to the trace's
/// through another.
string const like_chromium =
    packet(sized(6, clock(6, 9'000'000) + clock(3, 1'000'000) + clock(1, 50'000'000)), 9) +
    packet(number(13, 1) + sized(59, number(58, 64) + sized(11, number(11, 1) + number(31, 2))) +
           sized(6, clock(3, 2'000'000) + clock(64, 2'000, number(3, 1) + number(4, 1000)))) +
    thread_track +
    packet(sized(60, number(1, 2) + number(5, 1) +
                         sized(8, number(1, 1) + number(4, 1000) + number(5, 1)))) +
    event(5,
          number(9, 1) + number(10, 1) + number(3, 1) + number(12, 100) +
              sized(4, number(1, 1) + sized(12, number(17, 1)) + sized(12, number(4, 7))),
          number(13, 2) + sized(12, sized(2, number(1, 1) + sized(2, "task")) +
                                        sized(1, number(1, 1) + sized(2, "ui")) +
                                        sized(3, number(1, 1) + sized(2, "list")) +
                                        sized(29, number(1, 1) + sized(2, "x")))) +
    event(30, number(9, 2) + number(12, 20), number(13, 2));

TEST_CASE("interned texts, defaults, clocks and thread time") {
  CHECK(
      lines(like_chromium) ==
      R"(span,task,ui,10,11,10005.000,30.000,,"{""list"":[""x"",7],""tracelet.tts"":100,""tracelet.tdur"":20}")"
      "\n");
  CHECK(read(like_chromium).info.base_time_ns == 41'000'000);
  CHECK(read(like_chromium).notes.empty());
}

TEST_CASE("compressed packets and gzip read like plain ones") {
  string packed(compressBound(like_chromium.size()), '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<Bytef const*>(like_chromium.data()), like_chromium.size());
  CHECK(lines(sized(1, sized(50, packed.substr(0, size)))) == lines(like_chromium));
  CHECK(lines(gzip(like_chromium)) == lines(like_chromium));
  CHECK(has(read(thread_track + sized(1, sized(50, packed.substr(0, size / 2)))).notes,
            "damaged packets"));
}

TEST_CASE(
    "events are sorted by time, ties keep the file's order, and a track may be described last") {
  times_by_name const found = summarize(end(20) + begin(5, "outer") + begin(10, "empty") + end(10) +
                                        end(99) + begin(100, "open") + thread_track);
  CHECK(found.at("outer").total_ns == 15);
  CHECK(found.at("empty").total_ns == 0);
  CHECK(found.at("open").calls == 1);
}

TEST_CASE("other tracks are async, or threads where there are none") {
  string const custom =
      packet(sized(60, number(1, 5) + sized(2, "queue"))) + begin(1000, "job", 5) + end(3000, 5);
  CHECK(lines(thread_track + custom).starts_with("async_span,job,,0,0,1.000,2.000,"));
  string const in_another_category = begin(1500, "part", 5, sized(22, "io")) + end(2000, 5);
  CHECK(summarize(thread_track + custom + in_another_category).at("job~").self_ns == 1500);
  CHECK(summarize(custom, {.by = tracelet::group_by::thread}).begin()->first.starts_with("queue"));
}

TEST_CASE("counters and flows") {
  string const counter =
      packet(sized(60, number(1, 3) + sized(2, "bytes") + sized(8, number(5, 1))));
  string const sample = event(0, number(9, 4) + number(11, 3) + number(30, 4));
  CHECK(has(lines(counter + sample + sample), R"(counter,bytes,,0,0,0.000,,,"{""value"":8}")"));
  struct : tracelet::event_sink {
    void write(tracelet::event const& e) override {
      for (tracelet::field const& f : e.args)
        arrows += string(e.name) + (f.kind == tracelet::field_kind::flow_in ? "<" : ">") +
                  std::to_string(f.bits) + " ";
    }
    string arrows;
  } sink;
  read_text(thread_track + begin(3000, "c", 1, flow(48, 7)) + end(3001) +
                begin(1000, "a", 1, flow(47, 7) + flow(47, 8)) + end(1001) + begin(2000, "b") +
                event(2001, number(9, 2) + number(11, 1) + flow(47, 7)),
            sink);
  CHECK(sink.arrows == "c<7 a>7 b<7 b>7 ");
}

TEST_CASE("each counter's track is a counter of its own") {
  auto const track = [](unsigned id, unsigned parent, string const& name, string const& more = "") {
    return packet(sized(60, number(1, id) + number(5, parent) + sized(2, name) + more));
  };
  string all = thread_track + track(2, 0, "GPU 0") + track(3, 2, "memory", sized(8, number(3, 3))) +
               track(4, 2, "memory", sized(8, sized(6, "W") + sized(2, "power"))) +
               track(5, 1, "", sized(8, number(1, 2)));
  for (unsigned const id : {3U, 4U, 5U}) all += event(0, number(9, 4) + number(11, id));
  for (string const counter : {"GPU 0 memory,unit:bytes,", R"(GPU 0 memory #2,"power,unit:W",)",
                               "thread 11 thread_instruction_count,unit:count,"})
    CHECK_MESSAGE(has(lines(all), counter), lines(all));
}

string instant(std::uint64_t time, unsigned clock_id, string const& fields = "") {
  return event(time, number(9, 3) + number(11, 1) + fields, number(58, clock_id));
}

TEST_CASE("a timestamp follows a chain of clocks, whose snapshots may come in any order") {
  string const far = packet(sized(6, clock(200, 1000) + clock(3, 1100)), 2);
  string const near = packet(sized(6, clock(3, 1200) + clock(6, 5200)));
  string const used = instant(3503, 200);
  for (string const& all : {far + near + used, near + far + used, used + far + near})
    CHECK(has(lines(thread_track + all), ",7.603,"));
  string const later = packet(sized(6, clock(200, 3000) + clock(6, 9000)));
  CHECK(has(lines(thread_track + far + near + later + used), ",9.503,"));
}

TEST_CASE("an event on a clock that nothing ties is left out, unless there is no other clock") {
  CHECK(has(lines(thread_track + instant(5000, 1)), ",5.000,"));
  reading const mixed = read(thread_track + instant(5000, 1) + instant(7000, 6));
  CHECK(mixed.events.size() == 2);
  CHECK(has(mixed.events.at(1), ",7.000,"));
  CHECK(has(mixed.notes, "tied to it, left out: 1"));
}

TEST_CASE("arguments nest in all three ways") {
  string const nested = number(1, 1) + sized(2, "k") + sized(2, "l") + sized(3, number(5, 4)) +
                        sized(3, number(1, 2) + sized(4, sized(8, "x")) + sized(4, number(1, 1)));
  string const args = sized(4, sized(10, "n") + sized(8, nested)) +
                      sized(4, sized(9, R"({"a":["\n",null]})") + sized(10, "j")) +
                      sized(4, sized(10, "t") + sized(9, "1 2"));
  CHECK(
      has(lines(thread_track + instant(0, 6, args)),
          R"("{""n"":{""k"":4,""l"":[""x"",{}]},""j"":{""a"":[""\u000a"",null]},""t"":""1 2""}")"));
}

TEST_CASE("another machine has its own threads, tracks and clock") {
  auto const remote = [](string const& fields) { return packet(number(98, 7) + fields); };
  auto const round = [](std::uint64_t own, std::uint64_t host) {
    return sized(1, sized(2, clock(6, own)) + sized(3, clock(6, host)));
  };
  string const all =
      thread_track + begin(1000, "host") + end(9000) +
      remote(sized(107, round(50'100, 200) + round(50'300, 400))) +
      remote(sized(60, number(1, 1) + sized(4, number(1, 10) + number(2, 11)))) +
      remote(number(8, 52'000) + sized(11, number(9, 1) + number(11, 1) + sized(23, "guest"))) +
      remote(number(8, 53'000) + sized(11, number(9, 2) + number(11, 1)));
  CHECK(summarize(all).at("host").self_ns == 8000);
  CHECK(has(lines(all), "process_name,machine 7: pid 10,"));
  CHECK(has(lines(all), ",11,2.000,1.000,"));
}

TEST_CASE("a gap in a sequence is a loss, but not the mark on its first packet") {
  string const marked = event(1, number(9, 3), number(42, 1));
  CHECK(read(marked).notes.empty());
  CHECK(has(read(marked + marked).details, "lost_events"));
  CHECK(has(read(marked + packet(sized(35, sized(1, number(6, 1))))).details, "lost_events"));
}

TEST_CASE("old producers name their thread, and give phases and steps in time") {
  string const old =
      packet(number(41, 1) + sized(44, number(1, 10) + number(2, 12) + number(6, 100))) +
      packet(
          sized(11, number(1, 5) + sized(23, "whole") + sized(6, number(2, 'X') + number(3, 40))));
  CHECK(lines(old) == "span,whole,,10,12,105.000,40.000,,{}\n");
}

TEST_CASE("all that is not read is counted") {
  string const lost = event(1, number(9, 3), number(42, 1) + number(13, 2));
  reading const found = read(like_chromium + packet(sized(1, "")) + packet(sized(66, "")) + lost +
                             packet(sized(11, "\x0f")) +
                             "\n\x09"
                             "cut");
  for (string const note :
       {"ftrace packets, which are not read: 1", "memory dumps, which are not read: 1",
        "was lost, left out: 1", "damaged packets", "cut off"}) {
    CHECK_MESSAGE(has(found.notes, note), note);
  }
  CHECK(found.info.truncated);
  CHECK(has(found.details, "damaged_events"));
  CHECK(found.events.size() == 2);
}

TEST_CASE("any damage is read or refused") {
  std::mt19937 random(1);
  int read_count = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    string bytes = like_chromium;
    std::size_t const at = random() % bytes.size();
    bytes[at] = static_cast<char>(random());
    read_count += refusal(bytes).empty() ? 1 : 0;
  }
  CHECK(read_count > 1000);
}

}  // namespace
