#include "analysis/export/report/timeline/layout.hpp"

#include <numeric>
#include <queue>
#include <set>

namespace tracelet::analysis {
namespace {

/// Hands out the rows of one track to pieces that come in the order of their starts.
class row_stack {
 public:
  /// The first of `height` rows that are free from the start on. Nothing if the track is full.
  std::optional<std::uint32_t> take(time_range time, std::uint32_t height) {
    for (; !taken_.empty() && taken_.top().first <= time.from_ns; taken_.pop())
      free_.insert(taken_.top().second);
    slot own{height, rows_};
    if (auto const found = free_.lower_bound({height, 0}); found != free_.end()) {
      own = free_.extract(found).value();
    } else if (rows_ + height <= timeline_layout::most_track_rows) {
      rows_ += height;
    } else {
      return std::nullopt;
    }
    taken_.emplace(time.to_ns, own);
    return own.second;
  }

  std::uint32_t rows() const noexcept { return rows_; }

 private:
  using slot = std::pair<std::uint32_t, std::uint32_t>;  // its height and its first row
  using taken_slot = std::pair<std::int64_t, slot>;      // until when

  std::priority_queue<taken_slot, std::vector<taken_slot>, std::greater<>> taken_;
  std::set<slot> free_;
  std::uint32_t rows_ = 0;
};

int rank_of(span_place place) {
  return place == span_place::thread   ? 0
         : place == span_place::device ? 1
         : place == span_place::async  ? 2
                                       : 3;
}

}  // namespace

timeline_layout::timeline_layout(selection const& spans, std::size_t most_rows)
    : model_(&spans.model()), levels_(model_->lanes().size(), no_level) {
  cut_into_pieces(spans);
  stack_pieces();
  place_tracks(most_rows);
}

std::optional<std::uint32_t> timeline_layout::row_of(model_span const& span) const {
  if (levels_[span.position] == no_level) return std::nullopt;
  piece const& own = *std::ranges::lower_bound(pieces_, span.position, {}, &piece::last);
  return own.row != no_row ? std::optional(own.row + levels_[span.position]) : std::nullopt;
}

void timeline_layout::cut_into_pieces(selection const& spans) {
  std::vector<std::int64_t> ends;  // of the last span on each level of the piece
  // A token is the first level that a span's children may have.
  auto const enter = [&](selected_span const& span, std::uint32_t const* parent) {
    std::uint32_t level = parent != nullptr ? *parent : 0;
    if (!spans.window().touches(span.start_ns, span.end_ns)) return level;
    if (pieces_.empty() || pieces_.back().lane != span.lane ||
        (span.place == span_place::async && level == 0 && span.start_ns >= pieces_.back().end_ns)) {
      pieces_.push_back(
          {span.start_ns, span.end_ns, span.lane, span.position, span.position, track_for(span)});
      ends.clear();
    }
    // Spans that overlap without nesting move down.
    while (level < ends.size() && ends[level] > span.start_ns) ++level;
    if (level >= most_track_rows) return ++left_out_, level;
    if (level >= ends.size()) ends.resize(level + 1, INT64_MIN);
    ends[level] = span.end_ns;
    levels_[span.position] = static_cast<std::uint16_t>(level);

    piece& own = pieces_.back();
    own.last = span.position;
    own.end_ns = std::max(own.end_ns, span.end_ns);
    own.height = std::max(own.height, level + 1);
    ++own.spans;
    track& its_track = tracks_[own.track];
    if (its_track.place == span_place::nowhere) its_track.place = span.place;
    if (level == 0) add_time(its_track.busy_ns, span.duration_ns());
    return level + 1;
  };
  spans.nest<std::uint32_t>(enter, [](std::uint32_t, std::int64_t) {});
}

std::uint32_t timeline_layout::track_for(selected_span const& span) {
  bool const is_async = span.lane >= model_->lanes().thread_count();
  std::uint64_t thread = model_->labels()[span.label].thread;
  if (is_async) thread = thread_key(pid_of(thread), 0);
  auto const [known, is_new] = track_numbers_.try_emplace({is_async, thread}, tracks_.size());
  if (is_new) {
    thread_names const& names = model_->threads();
    tracks_.push_back({is_async ? "Requests and async spans of " + names.process(pid_of(thread))
                                : names.thread(thread),
                       span.place, thread});
  }
  return known->second;
}

void timeline_layout::stack_pieces() {
  by_start_.resize(pieces_.size());
  std::iota(by_start_.begin(), by_start_.end(), std::size_t{0});
  std::ranges::sort(by_start_, {},
                    [&](std::size_t at) { return std::pair(pieces_[at].start_ns, at); });
  std::vector<row_stack> stacks(tracks_.size());
  for (std::size_t const at : by_start_) {
    piece& own = pieces_[at];
    own.row = stacks[own.track].take({own.start_ns, own.end_ns}, own.height).value_or(no_row);
    tracks_[own.track].rows = stacks[own.track].rows();
  }
}

void timeline_layout::place_tracks(std::size_t most_rows) {
  std::vector<std::size_t> order(tracks_.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t at) { return std::pair(-tracks_[at].busy_ns, at); });
  std::vector<std::size_t> fitting;
  for (std::size_t const at : order) {
    if (tracks_[at].rows > most_rows) continue;
    most_rows -= tracks_[at].rows;
    fitting.push_back(at);
  }
  order = std::move(fitting);
  std::ranges::sort(order, {},
                    [&](std::size_t at) { return std::pair(rank_of(tracks_[at].place), at); });

  std::vector<std::uint32_t> first_rows(tracks_.size(), no_row);
  std::vector<track> kept;
  for (std::size_t const at : order) {
    first_rows[at] = tracks_[at].first_row = rows_;
    rows_ += tracks_[at].rows;
    kept.push_back(std::move(tracks_[at]));
  }
  tracks_ = std::move(kept);
  for (piece& own : pieces_) {
    bool const has_row = own.row != no_row && first_rows[own.track] != no_row;
    own.row = has_row ? own.row + first_rows[own.track] : no_row;
    if (!has_row) left_out_ += own.spans;
  }
  std::erase_if(by_start_, [&](std::size_t at) { return pieces_[at].row == no_row; });
}

}  // namespace tracelet::analysis
