#include <doctest/doctest.h>

#include <fstream>
#include <sstream>
#include <tracelet/format/binary/writer.hpp>

#include "any_records.hpp"
#include "support/mutate.hpp"
#include "traces.hpp"

using namespace formats;
using namespace std::string_literals;

namespace {

std::vector<std::string> lines_played(std::invocable<event_sink&> auto const& play) {
  transcript played;
  play(played);
  return played.lines;
}

std::vector<std::string> lines_read(std::string_view file) {
  transcript read;
  std::optional<binary_error> const damage = read_bytes(file, read);
  CHECK((damage ? damage->what() : ""s) == "");
  return read.lines;
}

std::string refusal(std::string_view file) {
  transcript read;
  try {
    read_bytes(file, read);
  } catch (binary_error const& error) {
    CHECK(read.lines.empty());
    return std::to_string(error.offset()) + ": " + error.what();
  }
  return "accepted";
}

/// Where each block ends.
std::vector<std::size_t> block_ends(std::string const& file) {
  std::vector<std::size_t> ends{binary_format::file_header_size};
  while (ends.back() < file.size()) {
    ends.push_back(ends.back() + 8 + get_little_endian(&file[ends.back()], 4));
  }
  return ends;
}

}  // namespace

TEST_CASE("the fixture of version 1 is still read") {
  std::ostringstream file;
  file << std::ifstream(FIXTURES "/sample-v1.tracelet", std::ios::binary).rdbuf();
  CHECK(lines_read(file.str()) == lines_played(play_sample));
}

TEST_CASE("any stream comes back identical, however often the tables are forgotten") {
  for (unsigned seed = 1; seed <= 30; ++seed) {
    CAPTURE(seed);
    auto const play = [&](event_sink& sink) { play_random(sink, {.seed = seed}); };
    string_sink out;
    scratch memory;
    binary_writer writer(out, memory, std::size_t{1} << seed % 20);
    play(writer);
    CHECK(lines_read(out.bytes) == lines_played(play));
  }
}

TEST_CASE("a plain span takes at most 6 bytes") {
  std::string const file =
      write_with<binary_writer>([](auto& sink) { play_plain_spans(sink, 50000); });
  MESSAGE("bytes per span: ", static_cast<double>(file.size()) / 50000);
  CHECK(file.size() <= 6 * 50000);
}

TEST_CASE("a span's end does not repeat the arguments of its begin") {
  std::string const file = write_with<binary_writer>([](event_sink& sink) {
    thread_script thread(sink, 1, 1);
    sink.start({});
    thread.begin("work", 0, {text_field("input", "given once")});
    thread.end(1, {integer_field("result", 1)});
    sink.finish({});
  });
  REQUIRE(file.find("given once") != std::string::npos);
  CHECK(file.find("given once") == file.rfind("given once"));
}

TEST_CASE("a file cut or damaged at any byte is read up to its last whole block") {
  std::string const file = write_with<binary_writer>(play_sample);
  std::vector<std::size_t> const ends = block_ends(file);
  REQUIRE(ends.size() == 4);  // the header, and the blocks of start, flush and finish
  std::size_t const line_counts[] = {2, 2, 22};
  for (std::size_t at = ends[0]; at < file.size(); ++at) {
    CAPTURE(at);
    auto const whole =
        static_cast<std::size_t>(std::ranges::upper_bound(ends, at) - ends.begin() - 1);
    std::string damaged = file;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 << at % 8));
    for (std::string const& bytes : {file.substr(0, at), damaged}) {
      transcript read;
      std::optional<binary_error> const damage = read_bytes(bytes, read);
      REQUIRE(damage);
      CHECK(damage->offset() == ends[whole]);
      CHECK(read.truncated);
      CHECK(read.lines.size() == line_counts[whole]);
    }
  }
}

TEST_CASE("changed records under valid checksums are read as far as they go") {
  std::string const file = write_with<binary_writer>(play_sample);
  std::vector<std::size_t> const ends = block_ends(file);
  std::string records;
  for (std::size_t at = 1; at < ends.size(); ++at) {
    std::size_t const start = ends[at - 1] + binary_format::block_header_size;
    records += file.substr(start, ends[at] - start);
  }
  REQUIRE(lines_read(in_blocks(records)) == lines_read(file));
  for_each_mutant(records, 1000,
                  [](std::string const& changed) { REQUIRE(survives_copying(changed)); });
}

TEST_CASE("a cut between blocks keeps the events before it, even if a record goes on") {
  auto const play = [](event_sink& sink) { play_random(sink, {.seed = 7}); };
  std::string const file = write_with<binary_writer>(play);
  std::vector<std::string> const all = lines_played(play);
  std::size_t kept = 0;
  for (std::size_t const end : block_ends(file)) {
    transcript read;
    CHECK(read_bytes(file.substr(0, end), read).has_value() == (end < file.size()));
    read.lines.pop_back();
    std::erase_if(read.lines, [](std::string const& line) {
      return line.find(unfinished_arg.key) != std::string::npos;
    });
    CHECK(read.lines.size() >= std::exchange(kept, read.lines.size()));
    if (kept > 1) CHECK(std::equal(read.lines.begin(), read.lines.end(), all.begin()));
  }
  CHECK(kept == all.size() - 1);
}

TEST_CASE("a flush leaves a useful file, and a fresh writer can finish it") {
  field const early = text_field("stage", "early");
  field const late[] = {text_field("end", "late"), text_field("end", "again")};
  trace_info info{.dropped_events = 5, .details = {&early, 1}};
  string_sink out;
  scratch memory;
  binary_writer writer(out, memory);
  writer.start({});
  thread_script(writer, 1, 1).begin("open", 10, {integer_field("n", 1)});
  thread_script(writer, 1, 2).span("done", 20, 50);
  writer.flush(info);
  std::size_t const size = out.bytes.size();
  writer.flush(info);
  CHECK(out.bytes.size() == size);

  auto const expected = [&](event_sink& sink) {
    thread_script first(sink, 1, 1);
    sink.start({});
    first.begin("open", 10, {integer_field("n", 1)});
    thread_script(sink, 1, 2).span("done", 20, 50);
    first.end(50, {unfinished_arg});
    sink.finish(info);
  };
  transcript killed;
  CHECK(read_bytes(out.bytes, killed));
  info.truncated = true;
  CHECK(killed.lines == lines_played(expected));

  info = {.dropped_events = 6, .details = late};
  binary_writer(out, memory).finish(info);
  CHECK(lines_read(out.bytes) == lines_played(expected));
}

TEST_CASE("an unreadable header is refused with its offset and cause") {
  CHECK(refusal("") == "0: the file ends inside its header");
  CHECK(refusal("\x89TRACELT\1") == "9: the file ends inside its header");
  CHECK(refusal("{\"traceEvents\":[]}") == "0: not a tracelet binary trace");
  CHECK(refusal("\x89TRACELT\0\0\0\0"s) == "8: the format's version is damaged");
  CHECK(refusal("\x89TRACELT\3\0\0\0"s) ==
        "8: format version 3 needs a newer tracelet; this one reads up to version 2");
}

TEST_CASE("records that lie under a valid checksum end the reading with their cause") {
  std::string const name = "\x17\0\1a\0"s;
  std::string const instant = name + "\x47\4\0\0"s;  // up to its fields
  std::string const huge = std::string(9, '\xFF') + '\1';
  std::string const long_key = "\x10\x80\x80\x40" + std::string(1 << 20, 'k');
  std::pair<std::string, std::string> const cases[] = {
      {"\0"s, "an end has no begin"},
      {"\1", "a name is not defined"},
      {name + "\x27\1", "a name is not defined"},
      {"\x0F", "a record is of an unknown kind"},
      {"\x87\1", "a record is of an unknown kind"},
      {std::string(11, '\x80'), "a number is too long"},
      {"\x07" + huge, "a thread's id is too large"},
      {"\x17" + huge, "a name's id is too large"},
      {"\x17\0"s + huge, "the file is cut off"},
      {"\x17\1\1a\0\x17\1\1b\0"s, "two names have one id"},
      {name + "\x47\x0F", "an event is of an unknown kind"},
      {name + "\x47\x0B\0\0\x0A"s, "tensor data has no bytes"},
      {instant + '\x20', "a key is not defined"},
      {instant + '\x0F', "a field is of an unknown kind"},
      {instant + "\x09\x0B", "a flow is inside an object or an array"},
      {instant + std::string(1025, '\x09'), "arguments nest over 1024 deep"},
      {instant + long_key + std::string(300, '\x20'),
       "names, open spans and arguments need over 256 MiB at once"},
      {"\x77\0"s, "more bytes follow the end of the trace"}};
  for (auto const& [records, cause] : cases) {
    transcript read;
    std::optional<binary_error> const damage = read_bytes(in_blocks(records, 1), read);
    CHECK((damage ? damage->what() : "accepted"s) == cause);
    CHECK(read.truncated);
  }
}

TEST_CASE("times that go back or out of range are clamped") {
  std::string const file = write_with<binary_writer>([](event_sink& sink) {
    thread_script thread(sink, 0, 1);
    sink.start({});
    thread.begin("a", 100);
    thread.end(90);
    thread.span("b", 5, INT64_MAX);
    sink.finish({});
  });
  std::vector<std::string> const lines = lines_read(file);
  CHECK(lines[2].ends_with("'a' '' 100 0 0"));
  CHECK(lines[3].ends_with("'b' '' 5 " + std::to_string((1LL << 62) - 1 - 5) + " 0"));
}

TEST_CASE("the binary writer needs little memory, and no more for a long run") {
  CHECK(fits_in<binary_writer>(22 << 10, play_sample));
  CHECK(fits_in<binary_writer>(56 << 10, [](auto& sink) { play_plain_spans(sink, 4000); }));
  auto const play = [](event_sink& sink) { play_endless_requests(sink, 10000); };
  CHECK(fits_in<binary_writer>(40 << 10, play, std::size_t{4096}));
  CHECK(lines_read(write_with<binary_writer>(play)) == lines_played(play));
}

TEST_CASE("the binary writer survives running out of memory anywhere") {
  for (std::size_t bytes = 16 << 10; bytes < (18 << 10); bytes += 16) {
    CHECK_FALSE(
        fits_in<binary_writer>(bytes, [](auto& sink) { play_random(sink, {.steps = 200}); }));
  }
}
