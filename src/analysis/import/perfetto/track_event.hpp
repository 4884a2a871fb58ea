#pragma once

#include <tracelet/analysis/read_options.hpp>

#include "analysis/import/perfetto/arguments.hpp"

namespace tracelet::analysis {

/// The fields of one TrackEvent, with its interned texts looked up. One object serves for all, to
/// keep its memory.
struct track_event {
  /// Chrome's JSON phases, in protobuf.
  struct legacy_part {
    char phase = 0;
    std::uint64_t duration_us = 0, id = 0, bind_id = 0, flow_direction = 0, instant_scope = 0;
    std::string_view id_scope = {};
    bool is_local = false, binds_to_enclosing = false;
    std::optional<std::uint32_t> pid = {}, tid = {};
  };

  struct flow_use {
    std::uint64_t id;
    bool is_last;
  };

  void read(message in, sequence_state const& state, read_options const& options) {
    clear(state);
    while (in.next()) {
      switch (in.id()) {
        case proto::track_event::type: type = in.number(); break;
        case proto::track_event::track_uuid: track = in.number(); break;
        case proto::track_event::name: name = in.bytes(); break;
        case proto::track_event::name_iid:
          name = state.text(proto::interned::event_names, in.number());
          break;
        case proto::track_event::category: add_category(in.bytes()); break;
        case proto::track_event::category_iid:
          add_category(state.text(proto::interned::categories, in.number()));
          break;
        case proto::track_event::annotation: read_argument(in.inner(), state, options); break;
        case proto::track_event::counter_value: value = integer_field("value", in.integer()); break;
        case proto::track_event::double_counter_value:
          value = real_field("value", in.real());
          break;
        case proto::track_event::flow:
        case proto::track_event::old_flow: flows.push_back({in.number(), false}); break;
        case proto::track_event::last_flow:
        case proto::track_event::old_last_flow: flows.push_back({in.number(), true}); break;
        case proto::track_event::extra_tracks: extra_tracks.push_back(in.number()); break;
        case proto::track_event::extra_values:
          extra_values.push_back(integer_field("value", in.integer()));
          break;
        case proto::track_event::extra_real_tracks: extra_real_tracks.push_back(in.number()); break;
        case proto::track_event::extra_reals:
          extra_reals.push_back(real_field("value", in.real()));
          break;
        case proto::track_event::time_step_us: time_step_us = in.number(); break;
        case proto::track_event::time_us: time_us = in.number(); break;
        case proto::track_event::legacy_event: read_legacy(in.inner(), state); break;
        default: break;
      }
    }
  }

  std::uint64_t type = 0, track = 0;
  std::string_view name;
  std::string category;
  std::vector<field> args;
  field value;
  std::vector<flow_use> flows;
  std::vector<std::uint64_t> extra_tracks, extra_real_tracks;
  std::vector<field> extra_values, extra_reals;
  std::optional<std::uint64_t> time_step_us, time_us;
  legacy_part legacy;

 private:
  void clear(sequence_state const& state) {
    type = 0;
    track = state.track;
    name = {};
    value = integer_field("value", 0);
    time_step_us = time_us = std::nullopt;
    legacy = {};
    [](auto&... lists) { (lists.clear(), ...); }(category, args, parsed_, flows, extra_tracks,
                                                 extra_real_tracks, extra_values, extra_reals);
  }

  void add_category(std::string_view one) {
    // A short packet could repeat a long text many times.
    if (category.size() > limits::mebibyte) throw protozero::invalid_length_exception();
    category.append(category.empty() ? "" : ",").append(one);
  }

  void read_argument(message in, sequence_state const& state, read_options const& options) {
    std::size_t const first = args.size();
    annotation_reader(state, args, parsed_).read(in);
    auto const& keys = options.needed_args;
    if (keys && args[first].key != site_arg_key &&
        std::find(keys->begin(), keys->end(), args[first].key) == keys->end())
      args.resize(first);
  }

  void read_legacy(message in, sequence_state const& state) {
    namespace id = proto::legacy_event;
    while (in.next()) {
      switch (in.id()) {
        case id::name_iid: name = state.text(proto::interned::event_names, in.number()); break;
        case id::phase: legacy.phase = static_cast<char>(in.number()); break;
        case id::duration_us: legacy.duration_us = in.number(); break;
        case id::local_id: legacy.is_local = true; [[fallthrough]];
        case id::id:
        case id::global_id: legacy.id = in.number(); break;
        case id::id_scope: legacy.id_scope = in.bytes(); break;
        case id::bind_id: legacy.bind_id = in.number(); break;
        case id::bind_to_enclosing: legacy.binds_to_enclosing = in.number() != 0; break;
        case id::flow_direction: legacy.flow_direction = in.number(); break;
        case id::instant_scope: legacy.instant_scope = in.number(); break;
        case id::pid: legacy.pid = in.small(); break;
        case id::tid: legacy.tid = in.small(); break;
        default: break;
      }
    }
  }

  std::vector<stored_event> parsed_;
};

}  // namespace tracelet::analysis
