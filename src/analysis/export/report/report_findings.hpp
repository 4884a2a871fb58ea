#pragma once

#include "analysis/export/report/report_source.hpp"
#include "analysis/queries/diff/findings.hpp"

// The sentences at the top of a report. Each is an array of texts, of which every second is a name
// that the page may link to its row.
namespace tracelet::analysis {

/// No printable text holds it.
inline constexpr char name_mark = '\x1f';

inline std::string name_to_link(std::string_view name) {
  return fmt::format("{0}{1}{0}", name_mark, printable(name));
}

inline page_value sentence_value(std::string_view marked) {
  std::vector<std::string> parts(1);
  for (char const c : marked)
    c == name_mark ? void(parts.emplace_back()) : parts.back().push_back(c);
  return page_value::array(parts, std::identity());
}

/// Such as "a (50.0%), b (20.0%) and c (5.0%)". Each share is a pair of a name and a percentage.
inline std::string shares_text(std::span<std::pair<std::string, percentage> const> shares) {
  std::string all;
  for (auto const& share : shares) {
    if (!all.empty()) all += &share == &shares.back() ? " and " : ", ";
    all += fmt::format("{} ({})", name_to_link(share.first), readable_text(share.second));
  }
  return all;
}

inline constexpr std::size_t most_shares = 3;

/// Where the threads' time went.
inline std::vector<std::string> time_findings(span_groups const& groups, bool is_device_time) {
  using rank = std::pair<std::int64_t, std::string_view>;
  best_items<rank, std::pair<std::string, percentage>> largest(most_shares);
  std::int64_t const whole_ns = groups.wholes()[span_place::thread];
  for (span_group const& group : groups) {
    if (group.place != span_place::thread || group.self_ns == 0) continue;
    largest.offer({-group.self_ns, group.name}, [&] {
      return std::pair(std::string(group.name), share_of(group.self_ns, whole_ns));
    });
  }
  if (largest.entries().empty()) return {};
  std::string const whole = readable_text(nanoseconds(whole_ns)),
                    most = shares_text(largest.sorted());
  return {is_device_time
              ? fmt::format("The spans launched {} of GPU time. The most: {}.", whole, most)
              : fmt::format("The threads spent {} in spans. The most self time: {}.", whole, most)};
}

/// How busy the devices were, why they idled, and for whom they worked.
inline std::vector<std::string> gpu_findings(gpu_tables const& gpu) {
  if (gpu.time().empty()) return {};
  std::vector<std::string> lines = {printable(gpu.finding())};
  for (auto const& more : {gpu.gap_findings(), gpu.sync_findings()}) {
    for (std::string const& line : more) lines.push_back(printable(line));
  }
  std::vector<std::pair<std::string, percentage>> shares;
  for (booked_row const& row : gpu.operators()) {
    if (shares.size() < most_shares) shares.emplace_back(row.name, row.percent);
  }
  if (!shares.empty())
    lines.push_back(fmt::format("The most device time: {}.", shares_text(shares)));
  return lines;
}

/// The first is a heading. Then come the names where time arose or went, the costliest first.
inline std::vector<std::string> change_findings(comparison const& found,
                                                comparison_rules const& rules) {
  auto const has_moved = [](name_change const& c) { return c.reason == change_reason::moved; };
  auto const slower = std::ranges::count_if(found.changes, [&](name_change const& c) {
    return c.kind == change_kind::slower && !has_moved(c);
  });
  std::vector<std::string> lines = {
      slower == 0 ? "No name is shown to be slower."
                  : fmt::format("{} name{} got slower.", slower, slower == 1 ? "" : "s")};
  auto const add = [&](std::string_view title, std::size_t most, auto is_wanted) {
    using rank = std::tuple<bool, double, name_change const*>;
    best_items<rank, name_change const*> costliest(most);
    std::size_t wanted = 0;
    for (name_change const& c : found.changes) {
      if (!is_wanted(c) || has_moved(c)) continue;
      costliest.offer({c.reason == change_reason::inside, -std::abs(c.cost_ns), &c},
                      [&] { return &c; });
      ++wanted;
    }
    for (name_change const* c : costliest.sorted())
      lines.push_back(change_text(*c, found.steps, name_to_link));
    if (wanted > most)
      lines.push_back(fmt::format("The table has {} more {}.", wanted - most, title));
  };
  add("that cost more", 5, [](name_change const& c) { return c.stands_out() && c.cost_ns > 0; });
  add("that may", 3, [](name_change const& c) {
    return !c.stands_out() && c.state == limit_state::suspect && c.cost_ns > 0;
  });
  add("that cost less", 3, [](name_change const& c) { return c.stands_out() && c.cost_ns < 0; });
  if (std::string const moved = names_text(found, name_to_link, has_moved); !moved.empty())
    lines.push_back(fmt::format("Time that was there before has moved to {}.", moved));
  for (std::string& line : doubt_findings(found, rules, name_to_link))
    lines.push_back(std::move(line));
  return lines;
}

}  // namespace tracelet::analysis
