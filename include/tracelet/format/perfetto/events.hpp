#pragma once

#include <bit>
#include <cstdint>
#include <tracelet/event/event.hpp>
#include <tracelet/event/parts.hpp>
#include <tracelet/format/json/text.hpp>
#include <tracelet/format/perfetto/packets.hpp>
#include <tracelet/format/viewer_rules.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A number's value. For a float it is the double with the same shortest digits, as JSON's readers
/// get it: 0.1 and not 0.10000000149.
TRACELET_DETAIL_NOINLINE inline double decimal_value(field const& f) noexcept {
  double const value = f.as_real();
  if (f.kind != field_kind::real32 || !is_finite(value)) return value;
  double scale = 1;
  for (int decimals = 0; decimals <= 22; ++decimals, scale *= 10) {  // 1e22 is still exact
    double const scaled = value * scale;
    if (scaled > 1e15 || scaled < -1e15) break;
    auto const digits = static_cast<std::int64_t>(scaled + (scaled < 0 ? -0.5 : 0.5));
    double const shorter = static_cast<double>(digits) / scale;
    if (digits != 0 && static_cast<float>(shorter) == static_cast<float>(value)) return shorter;
  }
  return value;
}

/// Writes single TrackEvents on the selected sequence. A `track` of 0 is the sequence's own.
class perfetto_events : public perfetto_packets {
 public:
  perfetto_events(byte_sink& sink, scratch& memory) noexcept
      : perfetto_packets(sink, memory), groups_(memory) {}

  /// The begin of a slice, or an instant, without its flows.
  TRACELET_DETAIL_NOINLINE void slice(event const& e, unsigned type, std::uint64_t track = 0) {
    name_iids const iids = iids_of(e);
    if (e.args.empty() && e.site == 0 && track == 0 && short_event(e.time_ns, type, iids)) return;
    open(e.time_ns, track);
    out().number(perfetto_schema::track_event::type, type);
    add_names(iids);
    if (!e.args.empty()) add_arguments(e.args);
    if (field const site = integer_field(site_arg_key, e.site);
        e.site != 0 && type == perfetto_schema::track_event::begin)
      add_arguments({&site, 1});
    close_event();
  }

  TRACELET_DETAIL_NOINLINE void end(std::int64_t time_ns, field_list args = {},
                                    std::uint64_t track = 0) {
    constexpr unsigned type = perfetto_schema::track_event::end;
    if (args.empty() && track == 0 && short_event(time_ns, type, {})) return;
    open(time_ns, track);
    out().number(perfetto_schema::track_event::type, type);
    if (!args.empty()) add_arguments(args);
    close_event();
  }

  /// The arrows among the arguments of `e` from `first` on. They stand at its start, as in JSON.
  TRACELET_DETAIL_NOINLINE void flows(event const& e, std::size_t first = 0,
                                      std::uint64_t track = 0) {
    for (std::size_t at = first; at < e.args.size(); ++at) {
      if (!is_flow(e.args[at])) continue;
      if (event part = e; become_flow(part, e.args[at])) flow(part, track);
    }
    if (e.kind == event_kind::async_span || e.kind <= event_kind::begin) {
      part_arrows(e, first, part_of_key.view(), event_kind::flow_end, track);
      part_arrows(e, first, context_key.view(), event_kind::flow_start, track);
    }
  }

  // As a legacy event, which binds as in JSON. With `flow_ids` an arrow could not fan out, could
  // not be added to a slice that has begun, and would share its ids with these.
  TRACELET_DETAIL_COLD void flow(event const& e, std::uint64_t track = 0) {
    namespace legacy = perfetto_schema::legacy_event;
    bool const ends = e.kind == event_kind::flow_end;
    open(e.time_ns, track);
    add_names(iids_of(e));
    std::size_t const body = out().open(perfetto_schema::track_event::legacy_event);
    out().number(legacy::phase, ends ? 'f' : e.kind == event_kind::flow_step ? 't' : 's');
    out().number(legacy::id, e.id);
    if (ends && e.scope != event_scope::next_span) out().number(legacy::bind_to_enclosing, 1);
    out().close(body);
    close_event();
  }

  /// Returns false, and writes nothing, if a sample is not finite.
  TRACELET_DETAIL_NOINLINE bool counter(event const& e) {
    namespace track_event = perfetto_schema::track_event;
    if (!has_finite_samples(e)) return false;
    for (std::size_t at = 0; at < e.args.size(); at = skip_value(e.args, at)) {
      field const& f = e.args[at];
      if (!f.is_number()) continue;
      open(e.time_ns, named_track(process_track(), 0, e.name, &f.key, e.category));
      out().number(track_event::type, track_event::counter);
      if (!f.is_real() && f.as_integer() >= 0) {
        out().number(track_event::counter_value, f.bits);
      } else {
        out().eight_bytes(track_event::double_counter_value, real_bits(f));
      }
      close_event();
    }
    return true;
  }

 private:
  /// An arrow goes from a whole to each of its parts.
  void part_arrows(event const& e, std::size_t first, std::string_view key, event_kind end,
                   std::uint64_t track) {
    for_each_id(e.args.subspan(first), key, [&](std::uint64_t id) {
      flow({.kind = end,
            .name = "part",
            .category = part_arrow_category,
            .time_ns = e.time_ns,
            .id = id},
           track);
    });
  }

  static std::uint64_t real_bits(field const& f) noexcept {
    return std::bit_cast<std::uint64_t>(decimal_value(f));
  }

  void open(std::int64_t time_ns, std::uint64_t track) noexcept {
    open_event(time_ns);
    if (track != 0) out().number(perfetto_schema::track_event::track_uuid, track);
  }

  TRACELET_DETAIL_NOINLINE void add_names(name_iids iids) noexcept {
    out().number(perfetto_schema::track_event::name_iid, iids.name);
    if (iids.category != 0) out().number(perfetto_schema::track_event::category_iid, iids.category);
  }

  TRACELET_DETAIL_NOINLINE void add_arguments(field_list args) noexcept {
    namespace annotation = perfetto_schema::annotation;
    groups_.clear();
    for (field const& f : args) {
      if (is_flow(f)) continue;
      if (f.kind == field_kind::close) {
        if (groups_.empty()) continue;
        out().close(static_cast<std::size_t>(groups_.back() >> 1));
        groups_.truncate(groups_.size() - 1);
        continue;
      }
      bool const in_array = !groups_.empty() && (groups_.back() & 1) != 0;
      std::size_t const body = out().open(groups_.empty() ? perfetto_schema::track_event::annotation
                                          : in_array      ? annotation::element
                                                          : annotation::member);
      if (!in_array) {
        out().number(annotation::name_iid,
                     iid_of(perfetto_schema::interned::annotation_names, f.key));
      }
      if (is_group(f)) {
        // An empty one would look like null.
        if (&f != &args.back() && (&f)[1].kind == field_kind::close)
          out().text(annotation::json, f.kind == field_kind::array ? "[]" : "{}");
        groups_.push(std::uint64_t{body} << 1 | (f.kind == field_kind::array ? 1U : 0U));
      } else {
        add_value(f);
        out().close(body);
      }
    }
  }

  void add_value(field const& f) noexcept {
    namespace annotation = perfetto_schema::annotation;
    switch (f.kind) {
      case field_kind::boolean: return out().number(annotation::boolean, f.bits);
      case field_kind::integer: return out().number(annotation::integer, f.bits);
      case field_kind::unsigned_integer: return out().number(annotation::unsigned_integer, f.bits);
      case field_kind::pointer: return out().number(annotation::pointer, f.bits);
      case field_kind::text: return out().text(annotation::text, f.text);
      default: break;
    }
    if (f.is_real() && is_finite(f.as_real())) {
      return out().eight_bytes(annotation::real, real_bits(f));
    }
    // There is no type for null, and Perfetto's SQL would turn a NaN into one.
    char json[number_bound];
    out().text(annotation::json, {json, static_cast<std::size_t>(put_json_scalar(json, f) - json)});
  }

  buffer<std::uint64_t> groups_;  // where each open one starts, and a low bit for an array
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
