#include <doctest/doctest.h>

#include <tracelet/format/perfetto/writer.hpp>

#include "traces.hpp"

using namespace formats;

TEST_CASE("a plain span takes at most 32 bytes of protobuf") {
  std::string const file =
      write_with<perfetto_writer>([](auto& sink) { play_plain_spans(sink, 100000); });
  MESSAGE("bytes per span: ", static_cast<double>(file.size()) / 100000);
  CHECK(file.size() <= 32 * 100000);
}

TEST_CASE("the Perfetto writer's memory is bounded while it streams announced spans") {
  // The names and keys alone take 34 MB.
  CHECK(fits_in<perfetto_writer>(24 << 20, [](auto& sink) { play_endless_requests(sink, 80000); }));
}

TEST_CASE("the Perfetto writer survives running out of memory anywhere") {
  for (std::size_t bytes = 16; bytes < (12 << 10); bytes += 48) {
    CHECK_FALSE(
        fits_in<perfetto_writer>(bytes, [](auto& sink) { play_random(sink, {.steps = 200}); }));
  }
}

TEST_CASE("held spans are written in the same order with and without a heap") {
  auto const play = [](event_sink& sink) {
    sink.start({});
    for (std::uint32_t i = 0; i < 500; ++i) {
      sink.write({.kind = event_kind::span,
                  .tid = i % 3,
                  .name = "a",
                  .time_ns = i * 37 % 101,
                  .duration_ns = i % 7});
    }
    sink.finish({});
  };
  std::vector<std::byte> area(1 << 20);
  scratch memory(area);
  string_sink out;
  perfetto_writer writer(out, memory);
  play(writer);
  CHECK(out.bytes == write_with<perfetto_writer>(play));
}

TEST_CASE("protobuf lengths take as many bytes as they need, and text is repaired") {
  scratch memory;
  protobuf message(memory);
  message.text(1, "a\xFF");
  CHECK(message.view() == "\x0A\4a\xEF\xBF\xBD");
  for (auto const& [size, length] :
       {std::pair{127U, "\x7F"}, {128U, "\x80\1"}, {16384U, "\x80\x80\1"}}) {
    std::string const text(size, 'x');
    message.clear();
    message.text(2, text);
    CHECK(message.view() == "\x12" + (length + text));
  }
}

TEST_CASE("a float becomes the double with its digits") {
  auto const widen = [](float value) {
    return decimal_value({field_kind::real32, "", std::bit_cast<std::uint64_t>(double{value})});
  };
  CHECK(widen(0.1F) == 0.1);
  CHECK(widen(-123.456F) == -123.456);
  CHECK(widen(2.5e-9F) == 2.5e-9);
  CHECK(widen(0) == 0);
  CHECK(widen(1e30F) == double{1e30F});
}
