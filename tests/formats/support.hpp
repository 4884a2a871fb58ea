#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tracelet/output/byte_sink.hpp>
#include <vector>
#include "analysis/import/binary/reader.hpp"

namespace formats {

using namespace tracelet;
using namespace tracelet::analysis;

struct string_sink final : byte_sink {
  std::string bytes;
  bool write(std::string_view more) override {
    bytes += more;
    return true;
  }
};

/// Keeps a trace as lines of text that show every member, and throws if the stream is ill formed.
class transcript final : public event_sink {
 public:
  std::vector<std::string> lines;
  bool truncated = false;

  void start(trace_info const& info) override {
    require(lines.empty(), "start comes first");
    add("start", info);
  }

  void write(event const& e) override {
    require(!lines.empty(), "start comes first");
    require(e.duration_ns >= 0 && e.time_ns <= INT64_MAX - e.duration_ns, "the end is a time");
    require(e.name_id < binary_format::name_id_limit, "name ids are small");
    std::string const name = quoted(e.name) + quoted(e.category);
    require(e.name_id == 0 || names_.emplace(e.name_id, name).first->second == name,
            "an id stands for one name");
    if (e.kind == event_kind::begin || e.announced) follow_nesting(e, name);
    lines.push_back("event" +
                    numbers(e.kind, e.scope, e.announced, e.depth, e.pid, e.tid, e.name_id) + name +
                    numbers(e.time_ns, e.duration_ns, e.id) + describe(e.args));
  }

  void finish(trace_info const& info) override {
    for (auto const& thread : threads_) require(thread.second.open.empty(), "every begin ends");
    truncated = info.truncated;
    add("finish", info);
  }

 private:
  struct thread_state {
    std::vector<std::string> open;
    std::int64_t time = INT64_MIN;
  };

  static void require(bool holds, char const* rule) {
    if (!holds) throw std::logic_error(std::string("broken rule: ") + rule);
  }
  static std::string quoted(std::string_view text) { return " '" + std::string(text) + "'"; }
  static std::string numbers(auto... values) {
    return ((" " + std::to_string(static_cast<std::int64_t>(values))) + ...);
  }

  static std::string describe(field_list fields) {
    std::string text;
    int depth = 0;
    for (field const& f : fields) {
      depth += is_group(f) ? 1 : f.kind == field_kind::close ? -1 : 0;
      require(depth >= 0 && (depth == 0 || !is_flow(f)), "fields nest");
      text += " |" + numbers(f.kind) + quoted(f.key) + numbers(f.bits) + quoted(f.text);
    }
    require(depth == 0, "fields nest");
    return text;
  }

  void follow_nesting(event const& e, std::string const& name) {
    thread_state& thread = threads_[{e.pid, e.tid}];
    require(e.time_ns + e.duration_ns >= thread.time, "a thread's times never go back");
    thread.time = e.time_ns + e.duration_ns;
    std::string const text = name + numbers(e.time_ns) + describe(e.args);
    if (e.kind == event_kind::begin) {
      require(e.depth == thread.open.size(), "a begin is innermost");
      thread.open.push_back(text);
    } else {
      require(e.depth < thread.open.size() && text.starts_with(thread.open[e.depth]),
              "a span matches its begin");
      thread.open.erase(thread.open.begin() + e.depth);
    }
  }

  void add(char const* what, trace_info const& info) {
    lines.push_back(
        what + numbers(info.base_time_ns, info.rank, info.dropped_events, info.overwritten_events) +
        " " + std::to_string(info.clock_cost_ns) + " " + std::to_string(info.clock_resolution_ns) +
        numbers(info.truncated) + describe(info.details));
  }

  std::map<std::uint32_t, std::string> names_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, thread_state> threads_;
};

/// Hands out the bytes in short, uneven pieces, as a pipe does.
inline std::optional<binary_error> read_bytes(std::string_view bytes, event_sink& sink) {
  return read_binary(
      [&](char* out, std::size_t size) {
        std::size_t const count = bytes.copy(out, std::min<std::size_t>(size, 997));
        bytes.remove_prefix(count);
        return count;
      },
      sink);
}

/// A binary file with these records, under valid checksums.
inline std::string in_blocks(std::string_view records, char version = binary_format::version) {
  std::string file = std::string(binary_format::magic) + version + std::string(3, '\0');
  while (!records.empty()) {
    std::string_view const payload = records.substr(0, binary_format::payload_limit);
    char header[binary_format::block_header_size];
    put_little_endian(put_little_endian(header, payload.size(), 4),
                      binary_format::checksum(payload), 4);
    file.append(header, sizeof header).append(payload);
    records.remove_prefix(payload.size());
  }
  return file;
}

}  // namespace formats
