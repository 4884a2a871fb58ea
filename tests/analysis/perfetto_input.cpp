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
  CHECK(lines(thread_track + custom) == "async_span,job,,0,0,1.000,2.000,5,{}\n");
  CHECK(summarize(custom, {.by = tracelet::group_by::thread}).begin()->first.starts_with("queue"));
}

TEST_CASE("counters and flows") {
  string const counter =
      packet(sized(60, number(1, 3) + sized(2, "bytes") + sized(8, number(5, 1))));
  string const sample = event(0, number(9, 4) + number(11, 3) + number(30, 4));
  CHECK(has(lines(counter + sample + sample), R"(counter,bytes,,0,0,0.000,,,"{""value"":8}")"));
  string const chain = lines(thread_track + begin(3000, "c", 1, flow(48, 7)) +
                             begin(1000, "a", 1, flow(47, 7)) + begin(2000, "b", 1, flow(47, 7)));
  CHECK(
      chain.ends_with("flow_start,flow,flow,10,11,1.000,,7,{}\nflow_step,flow,flow,10,11,2.000,,7,{"
                      "}\nflow_end,flow,flow,10,11,3.000,,7,{}\n"));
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
