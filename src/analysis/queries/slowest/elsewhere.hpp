#pragma once

#include "analysis/queries/row_types.hpp"
#include "analysis/queries/slowest/lock_holders.hpp"
#include "analysis/queries/slowest/walked_call.hpp"

// What other threads were in while one was slow.
namespace tracelet::analysis {

/// Texts by their weight, the heaviest first.
using weighed_texts = std::multimap<double, std::string, std::greater<>>;

inline std::string first_few(weighed_texts const& lines) {
  constexpr std::size_t most = 3;
  std::string all;
  auto line = lines.begin();
  for (std::size_t count = 0; line != lines.end() && count < most; ++line, ++count)
    all += (all.empty() ? "" : "; ") + line->second;
  return line == lines.end() ? all : fmt::format("{}; and {} more", all, lines.size() - most);
}

/// What a lane was in for most of some time, or else for longest. The first is how long.
inline std::pair<double, std::string> occupation(call_context const& context, std::uint32_t lane,
                                                 std::int64_t from_ns, std::int64_t to_ns) {
  path_numbers paths;
  path_times times;
  walk_lane(context, paths, lane, from_ns, to_ns, [&](path_step const& step) { times.add(step); });
  auto const time_of = [&](std::uint32_t path) { return times.at(path); };
  auto const whole_ns = static_cast<double>(to_ns - from_ns);
  std::uint32_t path = times.deepest(paths, whole_ns / 2, time_of);
  if (path == 0) {
    path = times.deepest(paths, 0, time_of);
    while (path != 0 && paths.parent(path) != 0) path = paths.parent(path);
  }
  if (path == 0) return {0, "no span"};
  return {time_of(path), fmt::format("{} ({})", paths.text(path),
                                     readable_text(percentage{100 * time_of(path) / whole_ns}))};
}

/// The busiest threads but the span's own.
inline std::string others_text(call_context const& context, model_span const& during) {
  trace_model const& model = *context.model;
  weighed_texts lines;
  for (std::uint32_t lane = 0; lane < model.lanes().thread_count(); ++lane) {
    // Most threads of a server that starts many have ended, or are yet to start.
    auto const last = context.tree.latest(lane, during.end_ns);
    if (lane == during.lane || !last || model.labels()[last->label].place == span_place::nowhere ||
        (last->start_ns < during.start_ns && !context.tree.open_at(lane, during.start_ns)))
      continue;
    auto const [time_ns, text] = occupation(context, lane, during.start_ns, during.end_ns);
    std::string const thread = model.threads().thread(model.labels()[last->label].thread);
    if (time_ns != 0) lines.emplace(time_ns, fmt::format("{} in {}", thread, text));
  }
  return first_few(lines);
}

/// The thread that took a call up after its longest wait in these spans, and what it was in during
/// that. Empty if none did, or if the waits are a small part of the spans.
inline std::string taker_text(call_context const& context, walked_call const& walked,
                              std::span<model_span const> spans) {
  auto const length = [](path_leg const& leg) { return leg.time.to_ns - leg.time.from_ns; };
  path_leg longest{};
  std::int64_t handed_ns = 0, other_ns = 0;
  for (model_span const& span : spans) {
    walked.for_each_leg(span, [&](path_leg const& leg) {
      (leg.taker ? handed_ns : other_ns) += length(leg);
      if (leg.taker && length(leg) > length(longest)) longest = leg;
    });
  }
  if (!longest.taker || 10 * handed_ns < other_ns) return "";
  trace_model const& model = *context.model;
  return fmt::format(
      "taken up by {}, which was in {}",
      model.threads().thread(model.lanes().key_of(*longest.taker)),
      occupation(context, *longest.taker, longest.time.from_ns, longest.time.to_ns).second);
}

/// Each holder's share of some waits of one thread, and what it was in during its longest part.
/// Empty if no holder is known.
inline std::string holders_text(call_context const& context, lock_holders const& holders,
                                std::span<model_span const> waits) {
  trace_model const& model = *context.model;
  struct share {
    double time_ns = 0;
    held_part longest = {};
  };
  std::map<std::pair<std::uint32_t, std::uint32_t>, share> shares;
  for (model_span const& wait : waits) {
    for (held_part const& part : holders.parts_of(wait)) {
      share& own = shares[{part.first, part.last}];
      own.time_ns += static_cast<double>(part.to_ns - part.from_ns);
      if (part.to_ns - part.from_ns > own.longest.to_ns - own.longest.from_ns) own.longest = part;
    }
  }
  if (shares.empty() || shares.rbegin()->first == std::pair(0U, 0U)) return "";
  std::uint32_t const process = pid_of(model.labels()[waits[0].label].thread);
  auto const name = [&](std::uint32_t tid) {
    return tid != 0 ? model.threads().thread(thread_key(process, tid)) : "an unknown thread";
  };
  weighed_texts lines;
  for (auto const& [threads, own] : shares) {
    auto const [first, last] = threads;
    std::string text = "by " + name(first);
    if (last != first) text += " and later " + name(last);
    if (shares.size() > 1) text += " for " + readable_text(rounded_time(own.time_ns));
    if (last == first && first != 0) {
      auto const lane = model.lanes().lane_of_thread(thread_key(process, first));
      text += ", in ";
      text += lane && lane != waits[0].lane
                  ? occupation(context, *lane, own.longest.from_ns, own.longest.to_ns).second
                  : "no span";
    }
    lines.emplace(own.time_ns, text);
  }
  return "held " + first_few(lines);
}

}  // namespace tracelet::analysis
