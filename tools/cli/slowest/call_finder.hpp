#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <tracelet/analysis/spans/near_matches.hpp>
#include <tracelet/analysis/spans/thread_names.hpp>
#include <vector>

#include "input/span_filter.hpp"
#include "slowest/call.hpp"
#include "slowest/heaviest_items.hpp"

namespace tracelet::cli {

/// The calls that stand for one question.
struct chosen_calls {
  std::uint64_t count = 0;
  std::int64_t typical_ns = 0;     // the median
  std::vector<call> slowest = {};  // the very slowest first
  std::vector<call> typical = {};  // those nearest to the median
};

/// The first pass: for each name, keeps its slowest calls and a sample of all.
class call_finder final : public event_sink {
 public:
  /// A glob is the only name. `outline` is needed only if the selection counts from it.
  call_finder(std::vector<std::string> const& names, bool is_glob, std::size_t most,
              summary_options const& selection, trace_outline const& outline)
      : selection_(&selection),
        outline_(&outline),
        glob_(is_glob ? names.at(0) : ""),
        sample_size_(std::max<std::size_t>(100'000 / names.size(), 1000)) {
    for (std::string const& name : names) {
      if (names_.number(name) == tallies_.size()) tallies_.push_back({heaviest_items<call>(most)});
    }
  }

  void write(event const& e) override {
    threads.read(e);
    if (e.kind != event_kind::span && e.kind != event_kind::async_span) return;
    std::uint64_t const arrival = arrivals_++;
    if (others_.size() < 10'000 && tallies_[0].count == 0) others_.number(e.name);
    if (!(glob_.empty() ? names_.contains(e.name) : matches_name(glob_, e.name)) || !is_selected(e))
      return;
    tally& t = tallies_[glob_.empty() ? names_.number(e.name) : 0];
    call const found{e.time_ns, e.duration_ns, arrival, call_lane::of(e), thread_key(e)};
    t.slowest.offer(e.duration_ns, [&] { return found; });
    // Each call is as likely to be in the sample as any other.
    if (++t.count <= sample_size_) return t.sample.push_back(found);
    if (std::uint64_t const place = random_() % t.count; place < sample_size_)
      t.sample[static_cast<std::size_t>(place)] = found;
  }

  /// For each name.
  std::vector<chosen_calls> choose(std::size_t most_typical) {
    std::vector<chosen_calls> all;
    for (tally& t : tallies_) {
      chosen_calls& chosen = all.emplace_back(chosen_calls{t.count, 0, t.slowest.items()});
      if (t.count == 0) continue;
      auto const is_longer = [](call const& a, call const& b) {
        return std::pair(b.duration_ns, a.start_ns) < std::pair(a.duration_ns, b.start_ns);
      };
      std::sort(chosen.slowest.begin(), chosen.slowest.end(), is_longer);
      std::sort(t.sample.begin(), t.sample.end(), is_longer);
      std::size_t const middle = t.sample.size() / 2,
                        reach = std::min(most_typical / 2, (t.sample.size() - 1) / 4);
      chosen.typical_ns = t.sample[middle].duration_ns;
      chosen.typical.assign(&t.sample[middle - reach], &t.sample[middle + reach] + 1);
    }
    return all;
  }

  /// Ends a message on a name that has no call.
  std::string near(std::string_view name) const { return list_near(name, others_); }

  thread_names threads;

 private:
  struct tally {
    heaviest_items<call> slowest;
    std::vector<call> sample = {};
    std::uint64_t count = 0;
  };

  bool is_selected(event const& e) const {
    time_window const& window = selection_->window;
    return is_picked(e, *selection_, outline_->steps) &&
           (window == time_window() ||
            touches(outline_->resolve(window), e.time_ns - outline_->origin_ns(), e.duration_ns));
  }

  summary_options const* selection_;
  trace_outline const* outline_;
  std::string glob_;
  std::size_t sample_size_;
  string_pool names_, others_;
  std::vector<tally> tallies_;
  std::uint64_t arrivals_ = 0;
  std::mt19937_64 random_{1};
};

}  // namespace tracelet::cli
