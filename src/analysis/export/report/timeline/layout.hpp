#pragma once

#include "analysis/model/selection.hpp"

namespace tracelet::analysis {

/// Gives each span of a selection's window a row of a timeline, in which no two overlap. Rows form
/// tracks: one for each thread and stream, and one for each process's async spans.
class timeline_layout {
 public:
  static constexpr std::uint32_t most_track_rows = 2'000;

  struct track {
    std::string name;
    span_place place;
    std::uint64_t thread;  // of an async track, only its process
    std::uint32_t first_row = 0, rows = 0;
    std::int64_t busy_ns = 0;
  };

  /// The spans must have whole edges. The busiest tracks that fit in `most_rows` are kept.
  timeline_layout(selection const& spans, std::size_t most_rows);

  /// Threads, streams, async spans, and last what is no work.
  std::vector<track> const& tracks() const noexcept { return tracks_; }
  std::uint32_t rows() const noexcept { return rows_; }
  /// The spans that got no row.
  std::uint64_t left_out() const noexcept { return left_out_; }

  std::optional<std::uint32_t> row_of(model_span const& span) const;

  /// A row's spans come in the order of time.
  void for_each(std::invocable<std::uint32_t, model_span> auto visit) const {
    for (std::size_t const at : by_start_) {
      piece const& own = pieces_[at];
      for (std::uint32_t position = own.first; position <= own.last; ++position) {
        if (levels_[position] != no_level)
          visit(own.row + levels_[position], model_->at(own.lane, position));
      }
    }
  }

 private:
  static constexpr std::uint16_t no_level = UINT16_MAX;
  static constexpr std::uint32_t no_row = UINT32_MAX;

  /// Spans that keep their rows relative to each other: all of a thread, or one request.
  struct piece {
    std::int64_t start_ns, end_ns;
    std::uint32_t lane, first, last;  // the last two are positions
    std::uint32_t track;
    std::uint32_t height = 0, spans = 0, row = no_row;
  };

  void cut_into_pieces(selection const& spans);
  std::uint32_t track_for(selected_span const& span);
  void stack_pieces();
  void place_tracks(std::size_t most_rows);

  trace_model const* model_;
  std::vector<std::uint16_t> levels_;  // by position: the row within its piece
  std::vector<piece> pieces_;          // by position
  std::vector<std::size_t> by_start_;  // those that have a row
  std::vector<track> tracks_;
  std::map<std::pair<bool, std::uint64_t>, std::uint32_t> track_numbers_;
  std::uint32_t rows_ = 0;
  std::uint64_t left_out_ = 0;
};

}  // namespace tracelet::analysis
