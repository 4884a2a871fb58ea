#pragma once

#include <tracelet/analysis/read_options.hpp>
#include "analysis/base/limits.hpp"
#include "analysis/base/numbers.hpp"

#include "analysis/import/perfetto/sequence.hpp"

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
    [](auto&... lists) { (lists.clear(), ...); }(category, args, flows, extra_tracks,
                                                 extra_real_tracks, extra_values, extra_reals);
  }

  void add_category(std::string_view one) {
    // A short packet could repeat a long text many times.
    if (category.size() > limits::mebibyte) throw protozero::invalid_length_exception();
    category.append(category.empty() ? "" : ",").append(one);
  }

  void read_argument(message in, sequence_state const& state, read_options const& options) {
    std::size_t const first = args.size();
    read_annotation(in, state, 0);
    auto const& keys = options.needed_args;
    if (keys && std::find(keys->begin(), keys->end(), args[first].key) == keys->end())
      args.resize(first);
  }

  void read_annotation(message in, sequence_state const& state, std::size_t depth) {
    // JSON could not hold more, with the levels around an argument.
    if (depth + 5 > limits::json_depth || args.size() + 32 > limits::event_values)
      throw protozero::invalid_length_exception();
    std::size_t const at = args.size();
    args.emplace_back();
    field found;
    bool has_members = false, has_elements = false;
    while (in.next()) {
      if (in.id() != proto::annotation::member && in.id() != proto::annotation::element) {
        read_scalar(in, state, found);
        continue;
      }
      (in.id() == proto::annotation::member ? has_members : has_elements) = true;
      std::size_t const inner = args.size();
      read_annotation(in.inner(), state, depth + 1);
      if (!has_members) args[inner].key = {};
    }
    if (has_members || has_elements) {
      found = {has_members ? field_kind::object : field_kind::array, found.key};
      args.push_back({field_kind::close});
    }
    args[at] = found;
  }

  static void read_scalar(message& in, sequence_state const& state, field& into) {
    std::string_view const key = into.key;
    switch (in.id()) {
      case proto::annotation::name: into.key = in.bytes(); break;
      case proto::annotation::name_iid:
        into.key = state.text(proto::interned::annotation_names, in.number());
        break;
      case proto::annotation::boolean:
        into = {field_kind::boolean, key, in.number() != 0 ? 1U : 0U};
        break;
      case proto::annotation::integer: into = integer_field(key, in.integer()); break;
      case proto::annotation::unsigned_integer:
        into = {field_kind::unsigned_integer, key, in.number()};
        break;
      case proto::annotation::pointer: into = {field_kind::pointer, key, in.number()}; break;
      case proto::annotation::real: into = real_field(key, in.real()); break;
      case proto::annotation::text: into = text_field(key, in.bytes()); break;
      case proto::annotation::text_iid:
        into = text_field(key, state.text(proto::interned::annotation_texts, in.number()));
        break;
      case proto::annotation::json: into = json_field(key, in.bytes()); break;
      default: break;
    }
  }

  /// Anything but a scalar stays its text.
  static field json_field(std::string_view key, std::string_view json) {
    if (json == "null") return {field_kind::null, key};
    bool const is_quoted = json.size() >= 2 && json.starts_with('"') && json.ends_with('"') &&
                           json.find('\\') == std::string_view::npos;
    return is_quoted ? text_field(key, json.substr(1, json.size() - 2)) : parse_field(key, json);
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
};

}  // namespace tracelet::analysis
