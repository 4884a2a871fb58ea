#pragma once

#include <map>
#include "analysis/import/json/chrome_header.hpp"

#include "analysis/import/perfetto/fields.hpp"
#include "analysis/import/perfetto/site_lists.hpp"
#include "analysis/import/trace_losses.hpp"

namespace tracelet::analysis {

/// Gathers a `trace_info` from the metadata that our writer leaves, and from a service's counts of
/// its losses.
class perfetto_header {
 public:
  void read_bundle(message bundle) {
    while (bundle.next()) {
      if (bundle.id() != proto::written::chrome_events::metadata) continue;
      std::string_view name;
      std::string text;
      bool is_number = false;
      for (message entry = bundle.inner(); entry.next();) {
        if (entry.id() == proto::written::metadata::name)
          name = entry.bytes();
        else if (entry.id() == proto::written::metadata::text)
          text = entry.bytes();
        else if (entry.id() == proto::written::metadata::integer) {
          text = std::to_string(entry.integer());
          is_number = true;
        }
      }
      entries_[std::string(name)] = {std::move(text), is_number};
    }
  }

  /// The counts are totals so far, of packets and of chunks of them.
  void read_stats(message stats) {
    dropped_ = overwritten_ = 0;
    while (stats.next()) {
      if (stats.id() == discarded_by_service || stats.id() == flushes_failed)
        has_other_loss_ |= stats.number() != 0;
      if (stats.id() == final_flush) has_other_loss_ |= stats.number() == flush_failed;
      if (stats.id() != proto::written::trace_stats::buffer_stats) continue;
      for (message buffer = stats.inner(); buffer.next();) {
        if (buffer.id() == proto::written::buffer_stats::packet_loss ||
            buffer.id() == chunks_discarded)
          dropped_ += buffer.number();
        else if (buffer.id() == proto::written::buffer_stats::chunks_overwritten)
          overwritten_ += buffer.number();
        else if (buffer.id() == patches_failed || buffer.id() == abi_violations)
          has_other_loss_ |= buffer.number() != 0;
      }
    }
  }

  bool is_continued() const { return entries_.contains(std::string(continued_detail.key)); }

  /// What has been read so far, without the nested details. Valid until the next call.
  trace_info outline() { return describe(0, false, {}); }

  /// `base_time_ns` holds unless the metadata has one. Its views are valid as long as this object.
  trace_info finish(std::int64_t base_time_ns, field_list more_details) {
    return describe(base_time_ns, true, more_details);
  }

 private:
  static constexpr unsigned discarded_by_service = 8, flushes_failed = 14, final_flush = 15,
                            flush_failed = 2;  // of TraceStats
  static constexpr unsigned patches_failed = 6, abi_violations = 9,
                            chunks_discarded = 18;  // of a buffer's

  struct value {
    std::string text;
    bool is_number;
  };

  trace_info describe(std::int64_t base_time_ns, bool with_nested, field_list more_details) {
    std::vector<field> other = {{field_kind::object, "otherData"}};
    std::int64_t rank = -1;
    site_lists sites;
    for (auto const& [name, entry] : entries_) {
      if (!with_nested && contains(name, ".")) continue;
      if (sites.take(name, entry.text, entry.is_number)) continue;
      if (name == "base_time_ns")
        base_time_ns = parse_scaled(entry.text, 0).value_or(0);
      else if (name == "rank")
        rank = parse_scaled(entry.text, 0).value_or(-1);
      else if (entry.text == "true")
        other.push_back({field_kind::boolean, name, 1});
      else
        other.push_back(entry.is_number ? parse_field(name, entry.text)
                                        : text_field(name, entry.text));
    }
    sites.append_to(other);
    other.push_back({field_kind::close});
    header_ = {};
    header_.read(other);
    for (field const& detail : more_details) header_.add_detail(detail);
    if (has_other_loss_) header_.add_detail(lost_events);
    trace_info info = header_.info();
    info.base_time_ns = base_time_ns;
    info.rank = rank;
    info.dropped_events = std::max(info.dropped_events, dropped_);
    info.overwritten_events = std::max(info.overwritten_events, overwritten_);
    return info;
  }

  std::map<std::string, value> entries_;
  chrome_header header_;
  std::uint64_t dropped_ = 0, overwritten_ = 0;
  bool has_other_loss_ = false;
};

}  // namespace tracelet::analysis
