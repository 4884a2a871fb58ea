#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <tracelet/stats/live_totals.hpp>
#include <tracelet/stats/totals_table.hpp>
#include <vector>

namespace {

using namespace tracelet;

struct text_sink : byte_sink {
  bool write(std::string_view bytes) override {
    text += bytes;
    return true;
  }
  std::string text;
};

struct fixture {
  void begin(std::string_view name, std::int64_t time, std::uint32_t depth, std::uint32_t tid = 1) {
    totals.write(
        {.kind = event_kind::begin, .depth = depth, .tid = tid, .name = name, .time_ns = time});
  }
  void end(std::string_view name, std::int64_t start, std::int64_t stop, std::uint32_t depth,
           std::uint32_t tid = 1) {
    totals.write({.kind = event_kind::span,
                  .announced = true,
                  .depth = depth,
                  .tid = tid,
                  .name = name,
                  .time_ns = start,
                  .duration_ns = stop - start});
  }
  void whole(std::string_view name, std::int64_t duration, event_kind kind = event_kind::span) {
    totals.write({.kind = kind,
                  .name = name,
                  .time_ns = std::exchange(now, now + duration % 1'000'000),
                  .duration_ns = duration});
  }
  span_totals row(std::string_view name, bool async = false) {
    totals.rows(rows);
    for (span_totals const& r : rows) {
      if (r.name == name && r.async == async) return r;
    }
    return {};
  }

  std::int64_t now = 0;
  detail::scratch memory;
  detail::live_totals totals{memory};
  detail::buffer<span_totals> rows{memory};
};

TEST_CASE_FIXTURE(fixture, "self time leaves out children, whatever other threads do between") {
  begin("a", 0, 0);
  begin("b", 10, 1);
  begin("a", 5, 0, 2);
  begin("c", 20, 2);
  end("c", 20, 80, 2);
  end("a", 5, 12, 0, 2);
  end("b", 10, 90, 1);
  end("a", 0, 100, 0);
  CHECK(row("a").total_ns == 107);
  CHECK(row("a").self_ns == 27);
  CHECK(row("b").self_ns == 20);
  CHECK(row("c").self_ns == 60);
  CHECK(rows[0].name == "c");
}

TEST_CASE_FIXTURE(fixture, "recursion counts once") {
  for (std::uint32_t depth = 0; depth < 11; ++depth) begin("f", 0, depth);
  for (std::uint32_t depth = 11; depth-- > 0;) end("f", 0, 1000, depth);
  CHECK(row("f").calls == 11);
  CHECK(row("f").total_ns == 1000);
  CHECK(row("f").self_ns == 1000);
  CHECK(row("f").mean_ns == 1000);
}

TEST_CASE_FIXTURE(fixture, "a span ended early gives up its self time when its child begins") {
  begin("a", 0, 0);
  begin("b", 30, 1);
  end("a", 0, 50, 0);
  end("b", 30, 100, 0);
  CHECK(row("a").total_ns == 50);
  CHECK(row("a").self_ns == 30);
  CHECK(row("b").self_ns == 70);
}

TEST_CASE_FIXTURE(fixture, "a reset keeps the open spans") {
  begin("f", 0, 0);
  begin("g", 10, 1);
  end("g", 10, 30, 1);
  totals.reset();
  begin("f", 40, 1);
  end("f", 40, 50, 1);
  end("f", 0, 100, 0);
  CHECK(row("g").calls == 0);
  CHECK(row("f").total_ns == 100);
  CHECK(row("f").self_ns == 80);
}

TEST_CASE_FIXTURE(fixture, "async spans have their own row, and a lost begin loses no span") {
  whole("a", 5, event_kind::async_span);
  end("a", 0, 7, 3);
  CHECK(row("a", true).total_ns == 5);
  CHECK(row("a").total_ns == 7);
}

TEST_CASE_FIXTURE(fixture, "names past the limit share one row") {
  for (std::uint32_t i = 0; i < detail::live_totals::name_limit + 10; ++i) {
    whole(std::to_string(i), 1);
  }
  whole("0", 1);
  CHECK(row("(other)").calls == 10);
  CHECK(row("0").calls == 2);
}

TEST_CASE_FIXTURE(fixture, "percentiles are within 1% at every scale") {
  std::mt19937_64 random(1);
  for (unsigned bits = 1; bits < 63; bits += 3) {
    totals.reset();
    std::vector<std::int64_t> values(1000);
    for (std::int64_t& value : values) {
      value = static_cast<std::int64_t>(random() >> (64 - bits));
      whole("a", value);
    }
    std::sort(values.begin(), values.end());
    CHECK(std::abs(row("a").p50_ns - values[499]) <= values[499] / 100);
    CHECK(std::abs(row("a").p90_ns - values[899]) <= values[899] / 100);
    CHECK(std::abs(row("a").p99_ns - values[989]) <= values[989] / 100);
    CHECK(row("a").max_ns == values.back());
  }
}

TEST_CASE("a track's spans nest in either order, however many there are, in a fixed area") {
  for (bool const is_parent_first : {true, false}) {
    std::vector<std::byte> area(100'000);
    detail::scratch memory(area);
    detail::live_totals totals(memory);
    auto const add = [&](std::string_view name, std::int64_t start, std::int64_t length) {
      totals.write({.kind = event_kind::span,
                    .tid = detail::first_track_id,
                    .name = name,
                    .time_ns = start,
                    .duration_ns = length});
    };
    for (std::int64_t start = 0; start < 1'000'000; start += 100) {
      if (is_parent_first) add("graph", start, 90);
      for (std::int64_t const offset : {0, 20, 40, 60}) add("kernel", start + offset, 10);
      if (!is_parent_first) add("graph", start, 90);
    }
    detail::buffer<span_totals> rows(memory);
    totals.rows(rows);
    REQUIRE(rows.size() == 2);
    CHECK(rows[0].name == "graph");
    CHECK(rows[0].device);
    CHECK(rows[0].self_ns == 500'000);
    CHECK(rows[1].self_ns == 400'000);
    CHECK(!memory.exhausted());
  }
}

TEST_CASE("a million spans on a million threads fit in a fixed area, and a tiny one is reported") {
  for (std::size_t const size : {std::size_t{100'000}, std::size_t{64}}) {
    std::vector<std::byte> area(size);
    detail::scratch memory(area);
    detail::live_totals totals(memory);
    for (std::uint32_t tid = 0; tid < 1'000'000; ++tid) {
      totals.write({.kind = event_kind::begin, .tid = tid, .name_id = 1, .name = "a"});
      totals.write(
          {.kind = event_kind::span, .announced = true, .tid = tid, .name_id = 1, .name = "a"});
    }
    CHECK(memory.exhausted() == (size == 64));
  }
}

TEST_CASE("durations have three digits and a unit") {
  auto const text = [](std::int64_t ns) { return std::string(detail::duration_text(ns).chars); };
  CHECK(text(0) == "0 ns");
  CHECK(text(999) == "999 ns");
  CHECK(text(1005) == "1.01 us");
  CHECK(text(-12'340) == "-12.3 us");
  CHECK(text(999'500) == "1.00 ms");
  CHECK(text(86'400'000'000'000) == "86400 s");
}

TEST_CASE_FIXTURE(fixture, "the table aligns, marks short spans and defuses escapes") {
  whole("slow", 3000);
  whole("\x1b[2J\xc2\x9b\xffé", 40);
  totals.rows(rows);
  text_sink out;
  detail::write_totals_table(out, rows.view(), {.clock_cost_ns = 10});
  CHECK(out.text.starts_with("   calls     total      self     self%       min"));
  CHECK(out.text.find("\n       1   3.00 us   3.00 us     98.7%   3.00 us") != std::string::npos);
  CHECK(out.text.find("  slow\n") != std::string::npos);
  CHECK(out.text.find("  \\x1b[2J\\xc2\\x9b\\xffé [too short]\n") != std::string::npos);
}

}  // namespace
