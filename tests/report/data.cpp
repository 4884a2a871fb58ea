#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "analysis/export/report/report_data.hpp"

namespace {

using namespace tracelet;
using namespace tracelet::analysis;

struct test_span {
  std::string name;
  std::int64_t start_ns, duration_ns;
};

report_source source_of(std::vector<test_span> const& spans) {
  trace_model model;
  for (test_span const& span : spans) {
    model.write({.kind = event_kind::span,
                 .name = span.name,
                 .time_ns = span.start_ns,
                 .duration_ns = span.duration_ns});
  }
  model.finish({});
  selection const all(model, {});
  grouping rows(all);
  report_source source;
  source.groups.add(rows);
  source.tree.add(rows);
  return source;
}

duration_list list_of(std::vector<std::int64_t> const& durations) {
  duration_list list;
  for (std::int64_t const duration : durations) list.add(duration);
  return list;
}

TEST_CASE("bins hold every call, where the scale says") {
  std::vector<std::int64_t> const durations = {0, 0, 1'000, 1'001, INT64_MAX};
  std::vector<std::uint64_t> expected(duration_bins::count);
  expected.front() = 2;
  expected[5] = 2;  // 32 * log(1001) / log(2^63)
  expected.back() = 1;
  CHECK(duration_bins(0, INT64_MAX).fill(list_of(durations)) == expected);
}

TEST_CASE("steady calls fill only the middle bins") {
  std::vector<std::int64_t> const durations = {990, 1'010};
  std::vector<std::uint64_t> expected(duration_bins::count);
  expected[15] = expected[16] = 1;
  CHECK(duration_bins(990, 1'010).fill(list_of(durations)) == expected);
}

TEST_CASE("thinning keeps the ends, the spikes and a level that holds") {
  std::vector<counter_sample> samples;
  for (std::int64_t at = 0; at < 10'000; ++at) samples.push_back({at, static_cast<double>(at % 7)});
  samples[1'234].value = 100;
  samples[4'321].value = -100;
  samples.back().value = 3.5;
  samples.push_back({20'000, 1});

  std::vector<counter_sample> const kept = thin_samples(samples, 10);
  CHECK(kept.size() <= 31);
  auto const times_ns = [&](std::int64_t time_ns) {
    return std::count_if(kept.begin(), kept.end(), [&](auto s) { return s.time_ns == time_ns; });
  };
  for (std::int64_t const time_ns : {0, 1'234, 4'321, 9'999, 20'000}) CHECK(times_ns(time_ns) == 1);
  CHECK(std::is_sorted(kept.begin(), kept.end(),
                       [](auto a, auto b) { return a.time_ns < b.time_ns; }));
}

TEST_CASE("merging frames loses no time") {
  std::mt19937 random(1);
  std::vector<test_span> spans;
  while (spans.size() < 500) {  // they nest, and also overlap
    auto const start_ns = static_cast<std::int64_t>(random() % 10'000);
    spans.push_back(
        {std::to_string(random() % 6), start_ns, static_cast<std::int64_t>(random() % 300)});
  }
  report_source const source = source_of(spans);
  flame_graph const graph = make_flame_graph(source.tree, 30, 3);
  REQUIRE(graph.too_deep > 0);
  REQUIRE(graph.too_narrow > 0);
  CHECK(graph.too_deep + graph.too_narrow + 30 == source.tree.size());

  std::int64_t top_ns = 0;
  std::vector<std::int64_t> below_ns(graph.frames.size());
  for (flame_frame const& frame : graph.frames) {
    (frame.parent < 0 ? top_ns : below_ns[static_cast<std::size_t>(frame.parent)]) +=
        frame.width_ns;
  }
  CHECK(top_ns == source.groups.wholes()[span_place::thread]);
  for (std::size_t at = 0; at < graph.frames.size(); ++at) {
    flame_frame const& frame = graph.frames[at];
    CHECK((frame.node != nullptr) == (at < 30));
    if (frame.node != nullptr) CHECK(frame.width_ns == frame.node->self_ns + below_ns[at]);
  }
}

TEST_CASE("rows are chosen by self time, by total time and by change") {
  report_source const source = source_of({{"outer", 0, 101},
                                          {"middle", 0, 100},
                                          {"inner", 0, 99},
                                          {"other", 200, 50},
                                          {"changed", 300, 1}});
  std::vector<name_change> changes;
  for (span_group const& group : source.groups) changes.push_back({std::string(group.name)});
  std::find_if(changes.begin(), changes.end(), [](auto& c) { return c.name == "changed"; })->kind =
      change_kind::slower;

  std::string names;
  for (report_row const& row : choose_report_rows(all_report_rows(source.groups, {}, changes), 3)) {
    names += join({row.either().name, " "});
  }
  CHECK(names == "inner outer changed ");
}

TEST_CASE("a search's sets keep all the time, whatever the order and the depth of the names") {
  std::vector<test_span> spans = {{"b", 10'000, 50}, {"a", 10'010, 20}, {"c", 20'000, 1}};
  for (std::int64_t at = 0; at < 1'000; ++at)
    spans.push_back({at % 2 == 0 ? "a" : "b", at, 2'000 - 2 * at});
  report_source const source = source_of(spans);
  auto const text = [](std::vector<name_set> const& sets) {
    std::string all;
    for (name_set const& set : sets)
      all +=
          join({set.name, "<", std::to_string(set.parent), "=", std::to_string(set.self_ns), " "});
    return all;
  };
  CHECK(text(name_sets(source.tree)) == "a<-1=2 b<0=2018 b<-1=30 c<-1=1 ");
  CHECK(text(heaviest_sets(name_sets(source.tree), 1)) == "a<-1=2020 ");
}

TEST_CASE("text cannot end a script, and is cut between characters") {
  CHECK(page_value(std::string("</b>\x1b\xff")).json() == R"("\u003c/b>\\x1b\\xff")");
  std::string const start(page_value::longest_text - 1, 'a');
  CHECK(page_value(start + "\xC3\xA9").json() == join({"\"", start, ellipsis, "\""}));
}

TEST_CASE("long names leave room for fewer, not a larger page") {
  std::vector<test_span> spans;
  for (std::int64_t at = 0; at < 1'200; ++at) {
    spans.push_back({std::to_string(at) + std::string(1'000, '<'), 10 * at, 5});
  }
  std::size_t const size = report_data(source_of(spans), {}).json().size();
  CHECK(size <= report_limits::bytes);
  CHECK(size > report_limits::bytes / 3);
}

}  // namespace
