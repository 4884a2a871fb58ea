#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "support.hpp"

namespace {

using namespace support;
using lines = std::vector<std::string>;

std::string const first = R"({"ph":"X","name":"a","pid":1,"tid":2,"ts":10,"dur":5})";
std::string const second = R"({"ph":"X","name":"b","pid":1,"tid":2,"ts":20,"dur":0.5})";
std::string const both = first + "," + second;
lines const both_spans = {"span,a,,1,2,10.000,5.000,,{}", "span,b,,1,2,20.000,0.500,,{}"};

std::string utf16(std::string const& ascii, bool big_endian) {
  std::string wide = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (char const c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

bool refused_with(std::string const& bytes, std::string const& part) {
  std::string const message = refusal(bytes);
  INFO(message);
  return message.starts_with("file: byte ") && message.find(part) != std::string::npos;
}

TEST_CASE("a file reads the same however it was saved") {
  std::string const array = "[" + both + "]";
  lines const variants = {
      array,
      R"({"traceEvents":)" + array + "}",
      R"({"x":{"traceEvents":[1]},"y":[[]],"traceEvents":)" + array + R"(,"z":"}"})",
      "\xEF\xBB\xBF" + array,
      "\r\n[\r\n\t" + first + ",\r\n" + second + "\r\n]\r\n",
      "[" + both + ",]",
      "[," + first + " " + second + "]",
      "[" + both + ",{}]",
      R"([{"dur":"5","ts":1e1,"tid":"2","pid":1.0,"name":"\u0061","args":null,"ph":"X",},)" +
          second + "]",
      utf16(array, false),
      utf16(array, true),
      gzip(array),
      gzip(array.substr(0, 30)) + gzip("") + gzip(array.substr(30)) + std::string(9, '\0'),
      array + std::string(100, '\0'),
  };
  for (std::string const& bytes : variants) {
    CAPTURE(bytes);
    reading const result = read(bytes);
    CHECK(result.events == both_spans);
    CHECK(result.notes.empty());
  }
}

TEST_CASE("the halves of a UTF-16 pair may lie in two blocks") {
  std::string const start = R"([{"ph":"i","ts":1,"name":")";
  for (std::size_t blanks = 32'730; blanks < 32'750; ++blanks) {
    std::string const bytes = utf16(std::string(blanks, ' ') + start, false) +
                              std::string("\x3D\xD8\x00\xDE", 4) + utf16("\"}]", false).substr(2);
    CHECK(read(bytes).events == lines{"instant,\xF0\x9F\x98\x80,,0,0,1.000,,,{}"});
  }
}

TEST_CASE("tokens may lie across the reader's blocks") {
  std::string const event = R"({"ph":"i","name":"\u00e9\"x","ts":12345.678,"args":{"k":-1.5e3}})";
  lines const whole = read("[" + event + "]").events;
  for (std::size_t shift = 0; shift <= event.size(); ++shift) {
    CHECK(read("[" + std::string(65535 - shift, ' ') + event + "]").events == whole);
  }
  std::string const name(300'000, 'n');
  CHECK(read(R"([{"cat":"c","name":")" + name + R"(","ph":"i","ts":1}])").events ==
        lines{"instant," + name + ",c,0,0,1.000,,,{}"});
}

TEST_CASE("a file cut anywhere gives its complete events and a warning") {
  std::string const head = R"({"otherData":{"a":[true,null,-1.5e3,"\u00e9"]},"traceEvents":[)";
  std::string const text = head + both + "]}";
  for (std::size_t size = 1; size < text.size(); ++size) {
    CAPTURE(size);
    std::ptrdiff_t const complete =
        (size >= (head + first).size() ? 1 : 0) + (size >= (head + both).size() ? 1 : 0);
    for (std::string const& tail : {std::string(), std::string(50, '\0')}) {
      reading const result = read(text.substr(0, size) + tail);
      CHECK(result.events == lines(both_spans.begin(), both_spans.begin() + complete));
      CHECK(result.info.truncated);
      CHECK(result.notes.starts_with("the trace is truncated"));
    }
  }
  std::string const packed = gzip(text);
  for (std::size_t size = 2; size < packed.size(); ++size) {
    CHECK(read(packed.substr(0, size)).info.truncated);
  }
  CHECK(read(packed.substr(0, packed.size() - 1)).events == both_spans);
}

TEST_CASE("Python's NaN and infinities, and invalid UTF-8, are read") {
  CHECK(
      read("[{\"ph\":\"i\",\"name\":\"a\xFF\",\"ts\":0,\"args\":{\"x\":[NaN,Infinity,-Infinity]}}]")
          .events ==
      lines{R"(instant,a\xff,,0,0,0.000,,,"{""x"":[""NaN"",""Infinity"",""-Infinity""]}")"});
}

TEST_CASE("anything else is refused with its offset and cause") {
  CHECK(refusal(R"([{"ph":"i" "ts":1}])") ==
        "file: byte 11: invalid JSON: a comma or a closing bracket is missing");
  CHECK(refused_with(R"({"name":N/A,"list":[{"name":1},{"id":2}]})", "byte 8: invalid JSON"));
  CHECK(refused_with(std::string("\n\x20\x08\x01\x12\x09/host:CPU"), "XPlane profile"));
  CHECK(refused_with("", "empty"));
  CHECK(refused_with("```json", "starts with \"```json\""));
  CHECK(refused_with("42", "not a trace"));
  CHECK(refused_with(R"({"name":"package"})", "traceEvents"));
  CHECK(refused_with(R"({"traceEvents":{}})", "no array of events"));
  CHECK(refused_with("[1,2]", "must be a JSON object"));
  CHECK(refused_with(R"([{"a":1}])", R"(no event has a "ph")"));
  CHECK(refused_with("{\"a\":1}\n{\"a\":2}", "not a trace"));
  CHECK(refused_with("[" + first + "][" + second + "]", "more text follows"));

  CHECK(refused_with("[" + first + "]" + '\0' + "x", "NUL"));
  CHECK(refused_with(R"([{"ph":"i","ts":"1,5"}])", R"("1,5" is not a number)"));
  CHECK(refused_with(R"([{"ph":"i","ts":1700000000000000000}])", "in microseconds"));
  std::string damaged = gzip("[" + both + "]");
  damaged[damaged.size() - 6] ^= 1;
  CHECK(refused_with(damaged, "gzip data is damaged"));
}

// Found by fuzzing. The leak shows under AddressSanitizer.
TEST_CASE("damage in the first block of gzip data leaks nothing") {
  CHECK(refused_with("\x1f\x8bnot deflate", "gzip data is damaged"));
}

TEST_CASE("the limits are kept") {
  auto const with_arg = [](std::string const& value) {
    return R"([{"ph":"i","ts":0,"args":{"x":)" + value + "}}]";
  };
  CHECK(refusal(with_arg(std::string(253, '[') + std::string(253, ']'))).empty());
  CHECK(refused_with(with_arg(std::string(100'000, '[')), "limit of 256 levels"));
  CHECK(refused_with(R"([{"ts":0.)" + std::string(2000, '1') + "}]", "limit of 1000 digits"));
  CHECK(refused_with(with_arg('"' + std::string(65 << 20, 'x')), "limit of 64 MiB"));
  std::string values = "[";
  for (int i = 0; i < 1'000'000; ++i) values += "\"\",";
  CHECK(refused_with(with_arg(values), "limit of 1000000 values"));
}

}  // namespace
