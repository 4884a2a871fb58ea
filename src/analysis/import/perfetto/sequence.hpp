#pragma once

#include <unordered_map>

#include "analysis/import/perfetto/fields.hpp"

namespace tracelet::analysis {

/// What the packets of one writer have told, and its later ones rely on.
struct sequence_state {
  void read_interned(message data) {
    while (data.next()) {
      unsigned const table = data.id();
      if (table > proto::interned::annotation_names && table != proto::interned::annotation_texts)
        continue;
      std::uint64_t iid = 0;
      std::string_view text;
      for (message entry = data.inner(); entry.next();) {
        if (entry.id() == proto::interned::iid)
          iid = entry.number();
        else if (entry.id() == proto::interned::text)
          text = entry.bytes();
      }
      texts[table][iid] = text;
    }
  }

  void read_defaults(message defaults) {
    clock = 0;
    track = 0;
    extra_tracks.clear();
    extra_real_tracks.clear();
    while (defaults.next()) {
      if (defaults.id() == proto::written::defaults::clock_id) clock = defaults.small();
      if (defaults.id() != proto::written::defaults::track_event) continue;
      for (message of_events = defaults.inner(); of_events.next();) {
        switch (of_events.id()) {
          case proto::track_event::track_uuid: track = of_events.number(); break;
          case proto::track_event::extra_tracks: extra_tracks.push_back(of_events.number()); break;
          case proto::track_event::extra_real_tracks:
            extra_real_tracks.push_back(of_events.number());
            break;
          default: break;
        }
      }
    }
  }

  /// `table` is a field of InternedData. Empty if it has no such entry.
  std::string_view text(unsigned table, std::uint64_t iid) const {
    auto const entries = texts.find(table);
    if (entries == texts.end()) return {};
    auto const found = entries->second.find(iid);
    return found != entries->second.end() ? std::string_view(found->second) : "";
  }

  bool is_valid = false;  // false until it is first cleared, and after a loss
  std::uint32_t clock = 0;
  std::uint64_t track = 0;
  std::vector<std::uint64_t> extra_tracks = {}, extra_real_tracks = {};
  std::unordered_map<unsigned, std::unordered_map<std::uint64_t, std::string>> texts = {};
  std::unordered_map<std::uint64_t, double> sums = {};  // of incremental counters, by track
  /// Before there were tracks, a sequence named its thread, and each event gave a step in time.
  std::uint32_t pid = 0, tid = 0;
  std::uint64_t time_us = 0;
};

}  // namespace tracelet::analysis
