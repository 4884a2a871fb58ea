#include "analysis/export/report/timeline/timeline.hpp"

#include "analysis/export/report/timeline/counter_lanes.hpp"
#include "analysis/export/report/timeline/items.hpp"
#include "analysis/export/report/timeline/span_details.hpp"

namespace tracelet::analysis {
namespace {

constexpr std::size_t usual_item_bytes = 15;
/// With its share of a track's name, and a few items.
constexpr std::size_t usual_row_bytes = 230;

/// The time around each slow call, and before it that of its guilty span, which may fit if the call
/// does not.
std::vector<time_range> wanted_times(std::span<slow_call const> calls) {
  std::vector<time_range> wanted;
  for (slow_call const& call : calls) {
    for (model_span const& span : {call.moment.guilty, call.moment.call}) {
      std::int64_t const margin_ns = span.duration_ns() / 4 + 1;
      wanted.push_back({std::max(span.start_ns, INT64_MIN + margin_ns) - margin_ns,
                        std::min(span.end_ns, INT64_MAX - margin_ns) + margin_ns});
    }
  }
  return wanted;
}

class timeline_maker {
 public:
  timeline_maker(timeline_source const& source, std::size_t bytes)
      : source_(&source),
        bytes_(bytes),
        layout_(source.rows->spans(), bytes / usual_row_bytes),
        counters_(source.rows->spans()),
        plan_(wanted_times(source.calls)) {
    count_items(layout_, source.extent.from_ns, plan_);
    counters_.count(plan_);
    for (slow_call const& call : source.calls)
      pinned_.insert({call.moment.call.position, call.moment.guilty.position});
  }

  /// Spans and counters may take two thirds of the room. What they leave is for the details. Null
  /// if even the coarsest does not fit.
  page_value make() {
    std::size_t const room = bytes_ / 3 * 2;
    for (std::size_t most = room / usual_item_bytes; most > layout_.rows() / 4;
         most = most * 7 / 10) {
      plan_.choose(static_cast<double>(most));
      timeline_rows rows = make_items(layout_, plan_, pinned_);
      add_self_times(source_->rows->spans(), rows);
      timeline_places places(layout_, *source_->rows);
      std::vector<page_value::member> all = outline(rows, places);
      std::size_t used = 0;
      for (auto const& [key, value] : all) used += value.json().size();
      if (used + places.bytes() > room) continue;
      add_details(rows, places, bytes_ - used, all);
      all.insert(all.end(), {{"kinds", places.kinds()}, {"texts", places.texts()}});
      if (page_value made = page_value::object(all); made.json().size() <= bytes_ + bytes_ / 20)
        return made;
    }
    return {};
  }

 private:
  std::vector<page_value::member> outline(timeline_rows const& rows, timeline_places& places) {
    auto const track = [](timeline_layout::track const& own) {
      return page_value::object(
          {{"name", own.name}, {"place", static_cast<int>(own.place)}, {"rows", own.rows}});
    };
    return {{"from", places.time(source_->extent.from_ns)},
            {"to", places.time(source_->extent.to_ns)},
            {"command", cut_command(source_->input->files())},
            {"coarse", coarse_stretches(places)},
            {"tracks", page_value::array(layout_.tracks(), track)},
            {"rows", page_value::array(rows, [&](auto const& row) { return flat(row, places); })},
            {"counters", counters_.value(plan_, places)},
            {"moments",
             page_value::array(source_->calls,
                               [&](slow_call const& call) { return moment(call.moment, places); })},
            {"spans_left_out", layout_.left_out()},
            {"counters_left_out", counters_.left_out()}};
  }

  page_value coarse_stretches(timeline_places const& places) const {
    std::vector<detail_plan::stretch> all;
    for (auto [time, grain_ns] : plan_.stretches()) {
      time = {std::max(time.from_ns, source_->extent.from_ns),
              std::min(time.to_ns, source_->extent.to_ns)};
      if (grain_ns == 0 || time.from_ns >= time.to_ns) continue;
      if (!all.empty() && all.back().grain_ns == grain_ns &&
          all.back().time.to_ns == time.from_ns) {
        all.back().time.to_ns = time.to_ns;
      } else {
        all.push_back({time, grain_ns});
      }
    }
    return page_value::array(all, [&](detail_plan::stretch const& own) {
      return page_value::array(
          {places.time(own.time.from_ns), places.time(own.time.to_ns), own.grain_ns});
    });
  }

  /// Four numbers for a span: the gap before it, its duration, its kind, and the time that is not
  /// its own. Merged spans have their negated count for the last, and then their time.
  static page_value flat(std::vector<timeline_item> const& row, timeline_places& places) {
    std::vector<std::int64_t> numbers;
    std::int64_t last_ns = 0;
    for (timeline_item const& item : row) {
      std::int64_t const duration_ns = item.end_ns - item.start_ns;
      numbers.insert(numbers.end(), {places.time(item.start_ns) - last_ns, duration_ns,
                                     std::int64_t{places.kind(item.longest)}});
      if (item.spans > 1) numbers.push_back(-static_cast<std::int64_t>(item.spans));
      numbers.push_back(item.spans > 1 ? item.time_ns : duration_ns - item.time_ns);
      last_ns = places.time(item.end_ns);
    }
    return page_value::array(numbers, std::identity());
  }

  page_value moment(call_moment const& own, timeline_places& places) const {
    std::vector<page_value> holders;
    for (auto const& [thread, time] : own.holders) {
      auto const& tracks = layout_.tracks();
      auto const track = std::ranges::find(tracks, thread, &timeline_layout::track::thread);
      if (track == tracks.end()) continue;
      holders.push_back(page_value::array(
          {track - tracks.begin(), places.time(time.from_ns), places.time(time.to_ns)}));
    }
    return page_value::object({{"call", places.place(own.call)},
                               {"guilty", places.place(own.guilty)},
                               {"holders", page_value::array(holders, std::identity())}});
  }

  /// The slow calls come first, then the spans of the finest stretches, the longest first.
  void add_details(timeline_rows const& rows, timeline_places& places, std::size_t bytes,
                   std::vector<page_value::member>& all) const {
    using rank = std::tuple<bool, std::int64_t, std::int64_t>;
    std::vector<std::tuple<rank, std::uint32_t, std::uint32_t>> order;
    std::vector<model_span> spans;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      for (std::uint32_t at = 0; at < rows[row].size(); ++at) {
        if (rows[row][at].spans > 1) continue;
        model_span const& span = spans.emplace_back(rows[row][at].longest);
        order.emplace_back(
            rank(!pinned_.contains(span.position), plan_.grain_during(span.start_ns, span.end_ns),
                 -span.duration_ns()),
            row, at);
      }
    }
    std::ranges::sort(order);
    span_details details(*source_->context, *source_->work, places);
    details.read_arguments(*source_->input, spans, source_->text);
    std::vector<page_value> kept;
    std::size_t used = 0, left_out = 0;
    for (auto const& [its_rank, row, at] : order) {
      model_span const& span = rows[row][at].longest;
      bool const is_pinned = !std::get<0>(its_rank);
      if (!is_pinned && !details.has_any(span)) continue;
      if (used + places.bytes() >= bytes) {
        ++left_out;
        continue;
      }
      kept.push_back(page_value::array({row, at, details.of(span, is_pinned)}));
      used += kept.back().json().size() + 1;
    }
    all.insert(all.end(), {{"details", page_value::array(kept, std::identity())},
                           {"details_left_out", left_out}});
  }

  timeline_source const* source_;
  std::size_t bytes_;
  timeline_layout layout_;
  counter_lanes counters_;
  detail_plan plan_;
  std::set<std::uint32_t> pinned_;  // the positions of the slow calls and their guilty spans
};

}  // namespace

page_value make_timeline(timeline_source const& source, std::size_t bytes) {
  return timeline_maker(source, bytes).make();
}

}  // namespace tracelet::analysis
