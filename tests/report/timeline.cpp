#include <doctest/doctest.h>

#include <random>

#include "analysis/export/report/timeline/items.hpp"
#include "analysis/queries/span_arguments.hpp"

namespace {

using namespace tracelet;
using namespace tracelet::analysis;

/// On three threads and on async lanes, with ties, overlaps and spans of no length.
void write_random_spans(trace_model& model, unsigned seed, std::size_t count) {
  std::mt19937 random(seed);
  for (std::size_t made = 0; made < count; ++made) {
    model.write({.kind = random() % 4 == 0 ? event_kind::async_span : event_kind::span,
                 .tid = static_cast<std::uint32_t>(random() % 3),
                 .name = "span",
                 .time_ns = static_cast<std::int64_t>(random() % 100'000),
                 .duration_ns = static_cast<std::int64_t>(random() % (1U << random() % 11)),
                 .id = random() % 50});
  }
  model.finish({});
}

TEST_CASE("each span is in one item, the items of a row never overlap, and wanted time is whole") {
  constexpr std::size_t count = 5'000;
  constexpr time_range wanted{40'000, 41'000};
  for (unsigned seed = 0; seed < 5; ++seed) {
    trace_model model;
    write_random_spans(model, seed, count);
    selection const spans(model, {}, window_edges::whole);
    timeline_layout const layout(spans, SIZE_MAX);
    detail_plan plan({wanted});
    count_items(layout, 0, plan);
    for (double const most : {600.0, double{count}}) {
      plan.choose(most);
      std::size_t items = 0, all = 0, faults = 0;
      for (std::vector<timeline_item> const& row : make_items(layout, plan, {7})) {
        std::int64_t end_ns = INT64_MIN;
        for (timeline_item const& item : row) {
          bool const must_be_single =
              wanted.touches(item.start_ns, item.end_ns) || item.longest.position == 7;
          if (item.start_ns < std::exchange(end_ns, item.end_ns)) ++faults;
          if (must_be_single && item.spans != 1) ++faults;
          all += item.spans;
        }
        items += row.size();
      }
      CHECK(faults == 0);
      CHECK(all == count);
      CHECK((most == count ? items == count : items < count / 5));
    }
  }
}

TEST_CASE("requests share rows, and those past the limit are counted") {
  constexpr std::int64_t at_once = timeline_layout::most_track_rows + 5;
  trace_model model;
  for (std::int64_t at = 0; at < 2 * at_once; ++at) {
    model.write({.kind = event_kind::async_span,
                 .name = "request",
                 .time_ns = at < at_once ? 0 : 100 * at,
                 .duration_ns = 50,
                 .id = static_cast<std::uint64_t>(at)});
  }
  model.finish({});
  timeline_layout const layout(selection(model, {}, window_edges::whole), SIZE_MAX);
  CHECK(layout.rows() == timeline_layout::most_track_rows);
  CHECK(layout.left_out() == 5);
}

TEST_CASE("hidden text is hidden at any depth, and the ids of parts are never shown") {
  field const args[] = {text_field("prompt", "a"),    integer_field("count", 2),
                        {field_kind::array, "words"}, text_field("", "b"),
                        {field_kind::close},          integer_field(context_key.view(), 1)};
  CHECK(json_object(readable_arguments(args, text_arguments::shown)) ==
        R"({"prompt":"a","count":2,"words":["b"]})");
  CHECK(json_object(readable_arguments(args, text_arguments::hidden)) ==
        fmt::format(R"({{"prompt":"{0}","count":2,"words":"{0}"}})", ellipsis));
  field const lists[] = {{field_kind::array, "tokens"}, integer_field("", 15496),
                         {field_kind::close},           {field_kind::array, "Input Dims"},
                         integer_field("", 3),          {field_kind::close}};
  CHECK(json_object(readable_arguments(lists, text_arguments::hidden)) ==
        fmt::format(R"({{"tokens":"{}","Input Dims":[3]}})", ellipsis));
}

}  // namespace
