// Random span trees, in every encoding and order, against a model that steps through time.

#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <set>
#include <string>
#include <tracelet/format/json/writer.hpp>
#include <tracelet/stats/live_totals.hpp>
#include <vector>
#include "analysis/base/value_text.hpp"

#include "analysis/export/trace/window_filter.hpp"
#include "support.hpp"

namespace {

using namespace support;
using namespace tracelet;
using detail::join;

/// A forest as a recorder would give it: a `begin`, the children, and then the `span`.
class forest {
 public:
  /// With `ties`, spans may be empty, and may share a start or an end with their neighbours.
  forest(unsigned seed, bool ties) : random_(seed), ties_(ties) {
    for (std::uint32_t tid = 1; tid <= 2; ++tid) {
      now_ = 0;
      for (int root = 0; root < 3; ++root) grow(tid, 0);
    }
  }

  std::vector<event> events;

 private:
  void grow(std::uint32_t tid, std::uint32_t depth) {
    constexpr std::string_view names[] = {"a", "b", "c", "d"};
    event e{.kind = event_kind::begin, .depth = depth, .tid = tid, .name = names[random_() % 4]};
    e.time_ns = now_ += depth == 0 && now_ == 0 ? 0 : step();
    events.push_back(e);
    for (auto children = depth < 4 ? random_() % 3 : 0; children > 0; --children) {
      grow(tid, depth + 1);
    }
    now_ += step();
    // A file cannot say which of two identical spans is the parent.
    event const& last = events.back();
    if (last.announced && last.time_ns == e.time_ns && last.duration_ns == now_ - e.time_ns) ++now_;
    e.kind = event_kind::span;
    e.announced = true;
    e.duration_ns = now_ - e.time_ns;
    events.push_back(e);
  }

  std::int64_t step() { return static_cast<std::int64_t>(random_() % 3) + (ties_ ? 0 : 1); }

  std::mt19937 random_;
  bool ties_;
  std::int64_t now_ = 0;
};

/// Each nanosecond is the self time of the deepest span, and total time of every name that is open.
times_by_name model(std::vector<event> const& events, time_window window = {0, 2000},
                    std::string_view suffix = "") {
  times_by_name rows;
  std::set<std::tuple<std::uint32_t, std::int64_t, std::string_view>> moments;
  for (event const& e : events) {  // children come first, and so claim their moments first
    if (e.kind != event_kind::span) continue;
    std::int64_t const from = std::max(e.time_ns, window.from_ns);
    std::int64_t const to = std::min(e.time_ns + e.duration_ns, window.to_ns);
    if (from >= window.to_ns || to < from || (to == from && e.duration_ns != 0)) continue;
    times& row = rows[join({e.name, suffix})];
    row.min_ns = row.calls++ == 0 ? to - from : std::min(row.min_ns, to - from);
    row.max_ns = std::max(row.max_ns, to - from);
    for (std::int64_t moment = from; moment < to; ++moment) {
      row.self_ns += moments.insert({e.tid, moment, "anyone"}).second ? 1 : 0;
      row.total_ns += moments.insert({e.tid, moment, e.name}).second ? 1 : 0;
    }
  }
  return rows;
}

struct line {
  std::int64_t time_ns;
  std::string json;
};

line make_line(event const& e, char phase, bool named = true) {
  bool const ends = phase == 'E' || phase == 'e';
  std::int64_t const time_ns = e.time_ns + (ends ? e.duration_ns : 0);
  std::string const tid = std::to_string(e.tid);
  return {time_ns, join({R"({"ph":")",
                         {&phase, 1},
                         R"(","name":")",
                         named || !ends ? e.name : "",
                         R"(","tid":)",
                         tid,
                         R"(,"id":)",
                         tid,
                         R"(,"ts":)",
                         std::to_string(1'700'000'000'000'000'000 + time_ns),
                         R"(e-3,"dur":)",
                         std::to_string(e.duration_ns),
                         "e-3}"})};
}

enum class order { nested, children_first, parents_first, by_time, shuffled };

/// `phases` is "X", "BE" or "be".
std::string encode(std::vector<event> events, std::string_view phases, bool named, order how) {
  if (how == order::parents_first) std::reverse(events.begin(), events.end());
  bool const apart = phases != "X" && (how == order::nested || how == order::by_time);
  std::vector<line> written;
  for (event const& e : events) {
    if (e.kind == (apart ? event_kind::begin : event_kind::span)) {
      written.push_back(make_line(e, phases[0]));
    }
    if (e.kind == event_kind::span && phases != "X") {
      written.push_back(make_line(e, phases[1], named));
    }
  }
  if (how == order::shuffled) std::shuffle(written.begin(), written.end(), std::mt19937(1));
  if (how == order::by_time) {
    std::stable_sort(written.begin(), written.end(),
                     [](line const& a, line const& b) { return a.time_ns < b.time_ns; });
  }
  std::string json = "[";
  for (line const& l : written) json += l.json + ",\n";
  return json + "]";
}

TEST_CASE("every encoding and order gives the model's totals") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    bool const ties = seed % 2 == 0;
    std::vector<event> const events = forest(seed, ties).events;
    for (std::string_view const phases : {"X", "BE", "be"}) {
      times_by_name const expected = model(events, {0, 2000}, phases == "be" ? "~" : "");
      for (order const how : {order::nested, order::children_first, order::parents_first,
                              order::by_time, order::shuffled}) {
        // Shuffled begins and ends at equal times have more than one meaning.
        if (ties && how == order::shuffled && phases != "X") continue;
        for (bool const named : {true, false}) {
          INFO("seed ", seed, " ", phases, " order ", static_cast<int>(how), " named ", named);
          CHECK(summarize(encode(events, phases, named, how)) == expected);
        }
      }
    }
  }
}

times_by_name live_times(detail::live_totals& totals) {
  detail::scratch memory;
  detail::buffer<span_totals> rows(memory);
  totals.rows(rows);
  times_by_name result;
  for (span_totals const& t : rows) {
    result[std::string(t.name)] = {t.calls, t.total_ns, t.self_ns, t.min_ns, t.max_ns};
  }
  return result;
}

TEST_CASE("a recorder's stream gives the model's totals: live, held, and by way of JSON") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    std::vector<event> const events = forest(seed, true).events;
    detail::scratch memory;
    analysis::string_sink json;
    detail::json_writer writer(json, memory);
    detail::live_totals live(memory);
    writer.start({});
    for (event const& e : events) {
      writer.write(e);
      live.write(e);
    }
    writer.finish({});
    times_by_name const expected = model(events);
    CHECK(live_times(live) == expected);
    CHECK(summarize(events) == expected);
    CHECK(summarize(json.text) == expected);
  }
}

TEST_CASE("a window gives the model's totals, and its filter a stream that still nests") {
  struct checker final : event_sink {
    void write(event const& e) override {
      if (e.kind == event_kind::span) spans.push_back(e);
      nested = nested && e.depth == (e.kind == event_kind::begin ? open++ : --open);
    }
    std::vector<event> spans;
    std::uint32_t open = 0;
    bool nested = true;
  };
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    std::vector<event> const events = forest(seed, true).events;
    time_window const window{seed % 13, seed % 13 + 1 + seed % 7};
    CHECK(summarize(events, {.window = window}) == model(events, window));

    checker cut;
    analysis::trace_outline extent;
    extent.cover(0, 0);
    analysis::window_filter filter(cut, window, extent);
    for (event const& e : events) filter.write(e);
    CHECK(cut.nested);
    CHECK(cut.open == 0);
    CHECK(model(cut.spans, window) == model(events, window));
  }
}

}  // namespace
