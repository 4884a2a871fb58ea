#include "trace.hpp"

#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>
#include <tracelet/format/json/writer.hpp>
#include "analysis/import/binary/reader.hpp"
#include "analysis/import/memory/image_reader.hpp"
#include "analysis/import/memory/mapped_reader.hpp"

namespace test {
namespace {

using namespace tracelet::analysis;

std::string unpack(std::string const& path) {
  gzFile file = gzopen(path.c_str(), "rb");
  INFO(path);
  REQUIRE(file != nullptr);
  std::string bytes;
  char block[65536];
  for (int size = 0; (size = gzread(file, block, sizeof block)) > 0;) {
    bytes.append(block, static_cast<std::size_t>(size));
  }
  gzclose(file);
  return bytes;
}

std::string as_json(std::string const& path) {
  std::string const bytes = unpack(path);
  struct : tracelet::byte_sink {
    bool write(std::string_view more) override { return text.append(more), true; }
    std::string text;
  } json;
  scratch memory;
  json_writer writer(json, memory);
  if (std::istringstream packed(path.ends_with(".tracelet.gz") ? bytes : "");
      packed.view().starts_with(mapped_magic)) {
    read_mapped(packed, writer);
  } else if (bytes.starts_with(mapped_magic)) {
    std::ifstream in;
    in.rdbuf()->pubsetbuf(nullptr, 0);
    in.open(path, std::ios::binary);
    read_mapped(in, writer);
  } else if (bytes.starts_with(image_magic)) {
    tracelet::trace_notes notes;
    read_image(bytes, writer, notes);
  } else if (bytes.starts_with(binary_format::magic)) {
    std::string_view rest = bytes;
    read_binary(
        [&](char* out, std::size_t size) {
          size = rest.copy(out, size);
          rest.remove_prefix(size);
          return size;
        },
        writer);
  }
  return json.text.empty() ? bytes : json.text;
}

std::string text_of(rapidjson::Value const& value) {
  return {value.GetString(), value.GetStringLength()};
}

std::string json_of(rapidjson::Value const& value) {
  rapidjson::StringBuffer text;
  rapidjson::Writer writer(text);
  value.Accept(writer);
  return text.GetString();
}

item make_item(rapidjson::Value const& e) {
  item made{e["ph"].GetString()[0],
            text_of(e["name"]),
            text_of(e["cat"]),
            {},
            {},
            e["pid"].GetInt64(),
            e["tid"].GetInt64(),
            std::llround(e["ts"].GetDouble() * 1000)};
  if (e.HasMember("dur")) made.duration = std::llround(e["dur"].GetDouble() * 1000);
  if (e.HasMember("id")) made.id = text_of(e["id"]);
  if (e.HasMember("args") && !e["args"].ObjectEmpty()) made.args = json_of(e["args"]);
  return made;
}

std::uint64_t take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    auto const byte = static_cast<unsigned char>(bytes.at(0));
    bytes.remove_prefix(1);
    value |= std::uint64_t{byte & 127U} << shift;
    if (byte < 128) return value;
  }
}

/// Counts the fields at `path` whose value is 1.
int count_ones(std::string_view message, std::span<unsigned const> path) {
  int count = 0;
  while (!message.empty()) {
    std::uint64_t const tag = take_varint(message);
    std::uint64_t const value = tag % 8 == 1 ? 8 : take_varint(message);
    if (tag / 8 == path[0]) {
      count += path.size() == 1 ? int{value == 1}
                                : count_ones(message.substr(0, value), path.subspan(1));
    }
    if (tag % 8 != 0) message = message.substr(value);
  }
  return count;
}

}  // namespace

std::int64_t item::number(std::string const& key) const {
  return std::stoll(args.substr(args.find('"' + key + "\":") + key.size() + 3));
}

trace_file::trace_file(std::string const& path) {
  std::string const text = as_json(path);
  rapidjson::Document json;
  json.Parse<rapidjson::kParseValidateEncodingFlag | rapidjson::kParseFullPrecisionFlag>(
      text.data(), text.size());
  INFO(path, " at byte ", json.GetErrorOffset());
  REQUIRE(!json.HasParseError());
  for (auto const& e : json["traceEvents"].GetArray()) {
    item next = make_item(e);
    if (next.phase == 'e') {
      REQUIRE(items.back().id == next.id);
      items.back().duration = next.start - items.back().start;
    } else if (next.category == "tracelet") {
      delays.push_back(std::move(next));
    } else if (next.phase != 'M') {
      items.push_back(std::move(next));
    } else if (next.name == "thread_name") {
      thread_names[next.tid] = text_of(e["args"]["name"]);
    }
  }
  for (rapidjson::Value const* const object :
       {static_cast<rapidjson::Value*>(&json), &json["otherData"]}) {
    for (auto const& member : object->GetObject()) {
      if (member.name != "traceEvents") other[text_of(member.name)] = json_of(member.value);
    }
  }
  dropped = std::stoll(other.at("dropped_events"));
  overwritten = std::stoll(other.at("overwritten_events"));
}

std::vector<item> trace_file::named(std::string const& name) const {
  std::vector<item> found;
  std::copy_if(items.begin(), items.end(), std::back_inserter(found),
               [&](item const& i) { return i.name == name; });
  return found;
}

item trace_file::only(std::string const& name) const {
  std::vector<item> const found = named(name);
  INFO(name);
  REQUIRE(found.size() == 1);
  return found[0];
}

lines trace_file::names() const {
  lines all;
  for (item const& i : items) all.push_back(i.name);
  std::sort(all.begin(), all.end());
  return all;
}

lines trace_file::timeline() const {
  lines all;
  for (item const& i : items) {
    all.push_back(i.name + " " + std::to_string(i.start) + "+" + std::to_string(i.duration) +
                  (i.args.empty() ? "" : " " + i.args));
  }
  std::sort(all.begin(), all.end());
  return all;
}

bool trace_file::nests() const {
  std::map<std::int64_t, std::vector<std::pair<std::int64_t, std::int64_t>>> threads;
  for (item const& i : items) {
    if (i.phase == 'X') threads[i.tid].emplace_back(i.start, -i.duration);
  }
  for (auto& [tid, spans] : threads) {
    std::sort(spans.begin(), spans.end());
    std::vector<std::int64_t> ends;
    for (auto const& [start, negated] : spans) {
      while (!ends.empty() && ends.back() <= start) ends.pop_back();
      if (negated > 0 || (!ends.empty() && start - negated > ends.back())) return false;
      ends.push_back(start - negated);
    }
  }
  return true;
}

int count_perfetto_spans(std::string const& path) {
  constexpr unsigned packet_event_type[] = {1, 11, 9};
  return count_ones(unpack(path), packet_event_type);
}

}  // namespace test
