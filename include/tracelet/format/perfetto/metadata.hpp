#pragma once

#include <cstdint>
#include <tracelet/format/digest.hpp>
#include <tracelet/format/json/text.hpp>
#include <tracelet/format/perfetto/protobuf.hpp>
#include <tracelet/format/perfetto/schema.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Puts a `trace_info` into Perfetto's metadata and stats tables, whenever it has changed. These
/// packets belong to no sequence, so they can end a file that another writer began.
class perfetto_metadata {
 public:
  perfetto_metadata(protobuf& out, scratch& memory) noexcept
      : out_(&out), path_(memory), groups_(memory) {}

  /// Perfetto puts "cr-" before the names of a file's first bundle, and "cr-N-" for the Nth.
  TRACELET_DETAIL_COLD void write(trace_info const& info, std::uint64_t omitted_samples) noexcept {
    bool const new_numbers = changes_.in_numbers(info);
    bool const new_details = changes_.in_details(info);
    if (!new_numbers && !new_details && omitted_samples == 0) return;
    std::size_t const packet = out_->open(perfetto_schema::trace::packet);
    std::size_t const bundle = out_->open(perfetto_schema::packet::chrome_events);
    if (info.base_time_ns != 0) add(integer_field("base_time_ns", info.base_time_ns));
    if (info.rank >= 0) add(integer_field("rank", info.rank));
    add({field_kind::unsigned_integer, "dropped_events", info.dropped_events});
    add({field_kind::unsigned_integer, "overwritten_events", info.overwritten_events});
    if (omitted_samples != 0) {
      add({field_kind::unsigned_integer, "omitted_counter_samples", omitted_samples});
    }
    if (info.truncated) add({field_kind::boolean, "truncated", 1});
    if (info.clock_cost_ns > 0) add(real_field("clock_cost_ns", info.clock_cost_ns));
    if (info.clock_resolution_ns > 0) {
      add(real_field("clock_resolution_ns", info.clock_resolution_ns));
    }
    if (new_details) add(info.details);
    out_->close(bundle);
    out_->close(packet);
    if (info.dropped_events != 0 || info.overwritten_events != 0) write_losses(info);
  }

 private:
  TRACELET_DETAIL_COLD void add(field const& f) noexcept { add({&f, 1}); }

  // The table is flat, so a nested value is named by its path, as in "sites.0.file".
  TRACELET_DETAIL_COLD void add(field_list fields) noexcept {
    groups_.clear();
    for (field const& f : fields) {
      if (f.kind == field_kind::close) {
        if (!groups_.empty()) groups_.truncate(groups_.size() - 1);
        continue;
      }
      path_.truncate(groups_.empty() ? 0 : groups_.back().path_size);
      if (!groups_.empty() && groups_.back().is_array) {
        char digits[number_bound];
        path_.append({digits, put_integer(digits, groups_.back().count++)});
      } else {
        path_.append(f.key);
      }
      if (is_group(f)) {
        path_.push('.');
        groups_.push({path_.size(), 0, f.kind == field_kind::array});
      } else {
        add_entry(f);
      }
    }
  }

  void add_entry(field const& f) noexcept {
    namespace metadata = perfetto_schema::metadata;
    std::size_t const entry = out_->open(perfetto_schema::chrome_events::metadata);
    out_->text(metadata::name, {path_.data(), path_.size()});
    if (f.kind == field_kind::text) {
      out_->text(metadata::text, f.text);
    } else if (f.kind == field_kind::integer ||
               (f.kind == field_kind::unsigned_integer && f.as_integer() >= 0)) {
      out_->number(metadata::integer, f.bits);
    } else {
      char text[number_bound];
      out_->text(metadata::text, {text, static_cast<std::size_t>(put_json_scalar(text, f) - text)});
    }
    out_->close(entry);
  }

  void write_losses(trace_info const& info) noexcept {
    namespace schema = perfetto_schema;
    std::size_t const packet = out_->open(schema::trace::packet);
    std::size_t const stats = out_->open(schema::packet::trace_stats);
    std::size_t const losses = out_->open(schema::trace_stats::buffer_stats);
    out_->number(schema::buffer_stats::packet_loss, info.dropped_events);
    out_->number(schema::buffer_stats::chunks_overwritten, info.overwritten_events);
    out_->close(losses);
    out_->close(stats);
    out_->close(packet);
  }

  struct group {
    std::size_t path_size, count;
    bool is_array;
  };

  protobuf* out_;
  buffer<char> path_;
  buffer<group> groups_;
  info_changes changes_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
