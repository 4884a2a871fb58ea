#pragma once

#include <map>
#include <tracelet/stats/tie_votes.hpp>

#include "analysis/base/external_sorter.hpp"
#include "analysis/base/fields.hpp"
#include "analysis/base/forwarding_sink.hpp"

// Viewers nest the spans that start together by their order in the file, where ONNX Runtime has
// children first. Mending that takes two looks at the events: a parent may come any time later.
namespace tracelet::analysis {

/// The writers themselves order the spans that were announced. An empty one may have ended before
/// the others began.
constexpr bool may_tie(event const& e) noexcept {
  return e.kind == event_kind::span && !e.announced && e.duration_ns != 0;
}

/// The ties that may arrive in another order than they nest in.
struct misordered_ties {
  using key = std::pair<std::uint64_t, std::int64_t>;  // a thread and a start

  std::map<key, std::size_t> sizes;
  tie_votes votes;
};

class tie_finder final : public forwarding_sink {
 public:
  using forwarding_sink::forwarding_sink;

  void write(event const& e) override {
    forwarding_sink::write(e);
    if (may_tie(e)) spans_.add({thread_key(e), e.time_ns, arrivals_++, e.duration_ns});
  }

  misordered_ties take_misordered() {
    misordered_ties ties;
    span last{};
    std::size_t size = 0;
    bool is_in_order = true;
    spans_.finish([&](span const& s) {
      ties.votes.add(s.thread, s.start_ns, s.start_ns + s.duration_ns);
      bool const is_tied = size != 0 && s.thread == last.thread && s.start_ns == last.start_ns;
      size = is_tied ? size + 1 : 1;
      is_in_order = !is_tied || (is_in_order && s.duration_ns < last.duration_ns);
      if (!is_in_order) ties.sizes[{s.thread, s.start_ns}] = size;
      last = s;
    });
    return ties;
  }

 private:
  struct span {
    auto operator<=>(span const&) const = default;  // NOLINT(modernize-use-nullptr)

    std::uint64_t thread;
    std::int64_t start_ns;
    std::uint64_t arrival;
    std::int64_t duration_ns;
  };

  external_sorter<span> spans_;
  std::uint64_t arrivals_ = 0;
};

/// Holds the spans of each tie until the last has come. Other events of that thread and moment wait
/// too, since an arrow must follow its span.
class tie_mender final : public forwarding_sink {
 public:
  tie_mender(event_sink& next, misordered_ties ties)
      : forwarding_sink(next), ties_(std::move(ties)) {}

  void write(event const& e) override {
    auto const tie = ties_.sizes.find({thread_key(e), e.time_ns});
    bool const is_live = e.kind == event_kind::begin || e.announced;
    if (tie == ties_.sizes.end() || is_live || (!may_tie(e) && !held_.contains(tie->first)))
      return forwarding_sink::write(e);
    auto const held = held_.try_emplace(tie->first).first;
    if (may_tie(e)) held->second.emplace_back();
    held->second.back().emplace_back(e);
    if (held->second.size() == tie->second) release(held);
  }

  // A file that has changed since the first look may leave a tie short of its spans.
  void finish(trace_info const& info) override {
    while (!held_.empty()) release(held_.begin());
    forwarding_sink::finish(info);
  }

 private:
  using followed_span = std::vector<stored_event>;
  using held_ties = std::map<misordered_ties::key, std::vector<followed_span>>;

  void release(held_ties::iterator tie) {
    std::vector<followed_span>& spans = tie->second;
    if (ties_.votes.is_children_first(tie->first.first)) std::reverse(spans.begin(), spans.end());
    std::stable_sort(spans.begin(), spans.end(), [](auto const& a, auto const& b) {
      return a[0].view().duration_ns > b[0].view().duration_ns;
    });
    for (followed_span const& events : spans) {
      for (stored_event const& e : events) forwarding_sink::write(e.view());
    }
    held_.erase(tie);
  }

  misordered_ties ties_;
  held_ties held_;
};

}  // namespace tracelet::analysis
