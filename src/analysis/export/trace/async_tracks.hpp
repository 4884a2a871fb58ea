#pragma once

#include <tracelet/format/perfetto/writer.hpp>
#include <unordered_map>

#include "analysis/base/async_ids.hpp"
#include "analysis/base/fields.hpp"

namespace tracelet::analysis {

/// Perfetto has no ids for async spans: they nest if they share a track. This puts those of one id
/// that touch each other on one. They must come in the order of their starts.
class async_tracks {
 public:
  explicit async_tracks(perfetto_writer& writer) noexcept : writer_(&writer) {}

  void add(event const& e) {
    if (!ties_.empty() && ties_[0].view().time_ns != e.time_ns) finish();
    ties_.emplace_back(e);
  }

  /// Writes those that wait. Of the spans that start together, the longer is the parent.
  void finish() {
    std::stable_sort(ties_.begin(), ties_.end(), [](auto const& a, auto const& b) {
      return a.view().duration_ns > b.view().duration_ns;
    });
    for (stored_event const& tied : ties_) write(tied.view());
    ties_.clear();
  }

 private:
  static constexpr std::size_t most_levels = 8;  // past these, each span has a track of its own

  struct timeline {
    perfetto_writer::async_lane lane = {};
    std::int64_t until_ns = INT64_MIN;
    std::vector<std::vector<std::int64_t>> open;  // the ends on the track, and on those below it
  };

  void write(event const& e) {
    if (timelines_.size() > sweep_size_) {
      std::erase_if(timelines_,
                    [&](auto const& entry) { return entry.second.until_ns <= e.time_ns; });
      sweep_size_ = 2 * timelines_.size() + 64;
    }
    timeline& own = timelines_[async_key(e)];
    if (own.until_ns <= e.time_ns) own = {};
    std::int64_t const end_ns = e.time_ns + e.duration_ns;
    own.until_ns = std::max(own.until_ns, end_ns);
    own.lane = writer_->write_async(e, own.lane, level_for(own, e.time_ns, end_ns));
  }

  /// The first on which the span nests.
  std::uint64_t level_for(timeline& own, std::int64_t start_ns, std::int64_t end_ns) {
    for (std::size_t level = 0; level < most_levels; ++level) {
      std::vector<std::int64_t>& ends =
          level < own.open.size() ? own.open[level] : own.open.emplace_back();
      while (!ends.empty() && ends.back() <= start_ns) ends.pop_back();
      if (!ends.empty() && ends.back() < end_ns) continue;
      ends.push_back(end_ns);
      return level;
    }
    return ++spare_level_;
  }

  perfetto_writer* writer_;
  std::vector<stored_event> ties_;
  std::unordered_map<std::uint64_t, timeline> timelines_;
  std::size_t sweep_size_ = 0;
  std::uint64_t spare_level_ = most_levels;
};

}  // namespace tracelet::analysis
