#pragma once

#include <cstdint>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/format/json/parent_first.hpp>
#include <tracelet/format/json/text.hpp>
#include <tracelet/format/viewer_rules.hpp>
#include <tracelet/output/byte_sink.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Writes Chrome's JSON format, one event to a line.
class json_writer final : public event_sink {
 public:
  json_writer(byte_sink& out, scratch& memory) noexcept
      : out_(&out), text_(memory), closers_(memory), openings_(memory), order_(memory) {}

  // The base time and the rank come first if they can, so that a cut file still has them.
  TRACELET_DETAIL_COLD void start(trace_info const& info) override {
    append("{");
    write_origin(info, "", ",");
    write_identity(info.details);
    append(R"("displayTimeUnit":"ns","traceEvents":[)");
    send();
    skip_comma_ = true;
  }

  void write(event const& e) override {
    if (e.kind == event_kind::begin) return order_.announce(e);
    std::size_t const from = text_.size();
    if (e.kind == event_kind::span) {
      write_span(e);
    } else {
      write_other(e);
    }
    if (!e.args.empty()) write_flows(e);
    if (e.announced || e.kind == event_kind::instant) order_.place(e, text_, from);
    if (text_.size() >= batch_size) send();
  }

  /// For an instant, or any span that was not announced. `members` stand beside its own, each
  /// behind a comma.
  void write_with(event const& e, std::string_view members) {
    char* out = reserve(e, members.size());
    if (out == nullptr) return;
    bool const is_async = e.kind == event_kind::async_span;
    out = put_opening(out, e, is_async ? 'b' : e.kind == event_kind::span ? 'X' : 'i');
    out = put_microseconds(out, e.time_ns);
    if (e.kind == event_kind::span) out = put_microseconds(put(out, ",\"dur\":"), e.duration_ns);
    if (is_async) out = put_json_hex(put(out, ",\"id\":"), e.id);
    close_line(put(out, members), e.args);
    if (is_async) {
      event end = e;
      end.time_ns += e.duration_ns;
      end.args = {};
      write_line(end, 'e');
    }
    write_flows(e);
    if (text_.size() >= batch_size) send();
  }

  TRACELET_DETAIL_LIGHT void write_leaves(leaves row) override {
    for (event const& span : row.spans) write(span);
  }

  TRACELET_DETAIL_COLD void finish(trace_info const& info) override {
    write_details(info);
    append("}}\n");
    send();
  }

  /// `members` stand last in the file's object.
  void finish_with(trace_info const& info, field_list members) {
    write_details(info);
    append("}");
    if (!members.empty()) add(members, ",");
    append("}\n");
    send();
  }

 private:
  static constexpr std::size_t batch_size = 64 * 1024;
  // Room for all of a line but its strings and arguments.
  static constexpr std::size_t line_bound = 320;

  /// A span's line up to its time, rendered once for each name on each thread.
  struct opening {
    std::uint32_t pid, tid, size;
    char text[116];
  };

  /// Ends the events, and leaves "otherData" open.
  TRACELET_DETAIL_COLD void write_details(trace_info const& info) {
    order_.release_all(text_);
    send();
    skip_comma_ = false;
    append("\n]");
    write_origin(info, ",", "");
    append(",\n\"otherData\":{");
    add_number(field_kind::unsigned_integer, "dropped_events", info.dropped_events, "");
    add_number(field_kind::unsigned_integer, "overwritten_events", info.overwritten_events);
    if (omitted_ != 0)
      add_number(field_kind::unsigned_integer, "omitted_counter_samples", omitted_);
    if (info.truncated) add_number(field_kind::boolean, "truncated", 1);
    auto const add_known = [this](char const* key, double ns) {
      if (ns > 0) add_number(field_kind::real, key, std::bit_cast<std::uint64_t>(ns));
    };
    add_known("clock_cost_ns", info.clock_cost_ns);
    add_known("clock_resolution_ns", info.clock_resolution_ns);
    if (!info.details.empty()) add(info.details, ",");
  }

  void write_span(event const& e) noexcept {
    char* out = reserve(e);
    if (out == nullptr) return;
    opening const* const known = e.name_id < openings_.size() ? &openings_[e.name_id] : nullptr;
    if (known != nullptr && known->size != 0 && known->pid == e.pid && known->tid == e.tid) {
      std::memcpy(out, known->text, sizeof known->text);  // a fixed size is copied inline
      out += known->size;
    } else {
      out = put_span_opening(out, e);
    }
    out = put(put_microseconds(out, e.time_ns), ",\"dur\":");
    close_line(put_microseconds(out, e.duration_ns), e.args);
  }

  TRACELET_DETAIL_COLD char* put_span_opening(char* out, event const& e) noexcept {
    char* const end = put_opening(out, e, 'X');
    auto const size = static_cast<std::uint32_t>(end - out);
    if (e.name_id != 0 && size <= sizeof(opening::text) && openings_.cover(e.name_id + 1)) {
      openings_[e.name_id] = {e.pid, e.tid, size, {}};
      std::memcpy(openings_[e.name_id].text, out, size);
    }
    return end;
  }

  TRACELET_DETAIL_COLD static char* put_opening(char* out, event const& e, char phase) noexcept {
    out = put_json_string(put(out, ",\n{\"name\":"), e.name);
    out = put_json_string(put(out, ",\"cat\":"), e.category);
    out = put(out, R"(,"ph":")");
    *out++ = phase;
    out = put_integer(put(out, R"(","pid":)"), e.pid);
    out = put_integer(put(out, ",\"tid\":"), e.tid);
    if (e.site != 0 && (phase == 'X' || phase == 'b'))
      out = put_integer(put(out, ",\"site\":"), e.site);
    return put(out, ",\"ts\":");
  }

  TRACELET_DETAIL_COLD void write_other(event e) noexcept {
    constexpr std::string_view scopes[] = {R"(,"s":"t")", R"(,"s":"p")", R"(,"s":"g")", ""};
    field const name = text_field("name", e.name);
    switch (e.kind) {
      case event_kind::instant: return write_line(e, 'i', scopes[static_cast<int>(e.scope)]);
      case event_kind::async_instant: return write_line(e, 'n');
      case event_kind::flow_start: return write_line(e, 's');
      case event_kind::flow_step: return write_line(e, 't');
      case event_kind::flow_end:
        return write_line(e, 'f', e.scope == event_scope::next_span ? "" : R"(,"bp":"e")");
      case event_kind::async_span:
        write_line(e, 'b');
        e.time_ns += e.duration_ns;
        e.args = {};
        return write_line(e, 'e');
      case event_kind::counter:
        if (!has_finite_samples(e)) return void(++omitted_);
        return write_line(e, 'C');
      case event_kind::thread_name:
      case event_kind::process_name:
        e.name = e.kind == event_kind::thread_name ? "thread_name" : "process_name";
        e.args = {&name, 1};
        return write_line(e, 'M');
      default: return;
    }
  }

  TRACELET_DETAIL_COLD void write_line(event const& e, char phase,
                                       std::string_view extra = "") noexcept {
    char* out = reserve(e);
    if (out == nullptr) return;
    out = put(put_microseconds(put_opening(out, e, phase), e.time_ns), extra);
    if (std::strchr("benstf", phase) != nullptr) out = put_json_hex(put(out, ",\"id\":"), e.id);
    close_line(out, e.args);
  }

  // An arrow stands right behind its span and at its start: only there do viewers never bind it to
  // a child.
  TRACELET_DETAIL_LIGHT void write_flows(event const& e) noexcept {
    for (field const& f : e.args) {
      if (!is_flow(f)) continue;
      if (event part = e; become_flow(part, f)) write_other(part);
    }
  }

  char* reserve(event const& e, std::size_t more = 0) noexcept {
    return text_.extend(line_bound + more + json_string_bound(e.name) +
                        json_string_bound(e.category) + json_members_bound(e.args));
  }
  void commit(char const* end) noexcept {
    text_.truncate(static_cast<std::size_t>(end - text_.data()));
  }

  void close_line(char* out, field_list args) noexcept {
    if (!args.empty()) out = put(put_json_members(put(out, ",\"args\":{"), args, closers_), "}");
    commit(put(out, "}"));
  }

  TRACELET_DETAIL_COLD void write_origin(trace_info const& info, std::string_view before,
                                         std::string_view after) noexcept {
    if (info.base_time_ns != 0 && !wrote_base_) {
      wrote_base_ = true;
      append(before);
      add_number(field_kind::integer, "baseTimeNanoseconds",
                 static_cast<std::uint64_t>(info.base_time_ns), "");
      append(after);
    }
    if (info.rank >= 0 && !wrote_rank_) {
      wrote_rank_ = true;
      append(before);
      add_number(field_kind::integer, "rank", static_cast<std::uint64_t>(info.rank),
                 R"("distributedInfo":{)");
      append("}");
      append(after);
    }
  }

  /// The details that are single values, ahead of "otherData". They tell a reader which run and
  /// which part of it the file has, without a pass through the events.
  TRACELET_DETAIL_INLINE void write_identity(field_list details) noexcept {
    std::string_view before = R"("traceletRun":{)";
    int depth = 0;
    for (field const& f : details) {
      depth += is_group(f) ? 1 : 0;
      if (depth == 0) add(f, std::exchange(before, ","));
      depth -= f.kind == field_kind::close ? 1 : 0;
    }
    if (before.size() == 1) append("},");
  }

  TRACELET_DETAIL_COLD void append(std::string_view text) noexcept { text_.append(text); }
  TRACELET_DETAIL_COLD void add_number(field_kind kind, char const* key, std::uint64_t bits,
                                       char const* before = ",") noexcept {
    add({kind, key, bits}, before);
  }
  TRACELET_DETAIL_COLD void add(field const& f, std::string_view before = ",") noexcept {
    add({&f, 1}, before);
  }
  TRACELET_DETAIL_COLD void add(field_list fields, std::string_view before) noexcept {
    append(before);
    if (char* const out = text_.extend(json_members_bound(fields))) {
      commit(put_json_members(out, fields, closers_));
    }
  }

  // Every line starts with its comma, because lines are reordered. The first one's is left out.
  TRACELET_DETAIL_COLD void send() {
    if (text_.empty()) return;
    std::size_t const skip = skip_comma_ ? 1 : 0;
    out_->write({text_.data() + skip, text_.size() - skip});
    text_.clear();
    skip_comma_ = false;
  }

  byte_sink* out_;
  buffer<char> text_, closers_;
  buffer<opening> openings_;
  parent_first order_;
  std::uint64_t omitted_ = 0;
  bool skip_comma_ = false, wrote_base_ = false, wrote_rank_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
