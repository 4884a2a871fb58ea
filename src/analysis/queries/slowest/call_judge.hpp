#pragma once

#include "analysis/queries/slowest/cause.hpp"
#include "analysis/queries/slowest/walked_call.hpp"

namespace tracelet::analysis {

/// Where most of a call's excess is, and why.
struct call_verdict {
  std::uint32_t where() const noexcept { return links.front(); }

  walked_call walked;
  std::int64_t excess_ns;
  std::vector<std::uint32_t> links = {};  // the paths from that place up to the call
  std::vector<time_contrast> chain = {};  // for each of those
  diagnosis found = {};
};

/// Compares calls with some typical ones, path by path. It makes no text, and so suits a whole
/// tail.
class call_judge {
 public:
  call_judge(call_context const& context, std::span<model_span const> typical,
             std::int64_t typical_ns)
      : context_(&context), typical_ns_(typical_ns) {
    for (model_span const& call : typical) typical_.emplace_back(context, paths_, call);
  }
  call_judge(call_judge const&) = delete;
  call_judge& operator=(call_judge const&) = delete;

  path_numbers const& paths() const noexcept { return paths_; }

  call_verdict judge(model_span const& call) {
    call_verdict verdict{{*context_, paths_, call}, call.duration_ns() - typical_ns_};
    path_times const& times = verdict.walked.times();
    auto const excess_at = [&](std::uint32_t path) { return times.at(path) - typical_time(path); };
    double const half_ns = static_cast<double>(verdict.excess_ns) / 2;
    for (std::uint32_t path = half_ns > 0 ? times.deepest(paths_, half_ns, excess_at) : 0;
         path != no_parent; path = paths_.parent(path))
      verdict.links.push_back(path);
    learn_typical(verdict.links);
    std::vector<time_account> const spent = verdict.walked.accounts(verdict.links);
    for (std::size_t link = 0; link < spent.size(); ++link)
      verdict.chain.push_back({spent[link], typical_accounts_[verdict.links[link]]});
    verdict.found = diagnose(verdict.chain);
    return verdict;
  }

 private:
  double median(std::invocable<std::size_t> auto figure_of) const {
    std::vector<double> all(typical_.size());
    for (std::size_t at = 0; at < all.size(); ++at) all[at] = figure_of(at);
    auto const middle = all.begin() + std::ssize(all) / 2;
    std::nth_element(all.begin(), middle, all.end());
    return *middle;
  }

  double typical_time(std::uint32_t path) {
    auto const [known, is_new] = typical_times_.try_emplace(path);
    if (is_new)
      known->second = median([&](std::size_t at) { return typical_[at].times().at(path); });
    return known->second;
  }

  /// Each figure's median by itself.
  void learn_typical(std::span<std::uint32_t const> links) {
    if (typical_accounts_.contains(links.front())) return;
    std::vector<std::vector<time_account>> all;
    all.reserve(typical_.size());
    for (walked_call const& call : typical_) all.push_back(call.accounts(links));
    for (std::size_t link = 0; link < links.size(); ++link) {
      time_account& typical = typical_accounts_[links[link]];
      for (auto const figure : account_figures)
        typical.*figure = median([&](std::size_t at) { return all[at][link].*figure; });
    }
  }

  call_context const* context_;
  std::int64_t typical_ns_;
  path_numbers paths_;
  std::vector<walked_call> typical_;
  std::unordered_map<std::uint32_t, double> typical_times_;  // by path
  std::unordered_map<std::uint32_t, time_account> typical_accounts_;
};

}  // namespace tracelet::analysis
