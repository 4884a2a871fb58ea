#pragma once

#include <tracelet/format/json/text.hpp>
#include <tracelet/output/byte_sink.hpp>

#include "analysis/base/fields.hpp"

namespace tracelet::analysis {

struct string_sink final : byte_sink {
  bool write(std::string_view bytes) override {
    text += bytes;
    return true;
  }
  std::string text;
};

inline std::string json_string(std::string_view text) {
  std::string json(json_string_bound(text), '\0');
  json.resize(static_cast<std::size_t>(put_json_string(json.data(), text) - json.data()));
  return json;
}

/// Fields as the members of a JSON object, without its braces.
inline std::string json_members(field_list fields) {
  scratch memory;
  buffer<char> closers(memory);
  std::string json(json_members_bound(fields), '\0');
  char const* const end = put_json_members(json.data(), fields, closers);
  json.resize(static_cast<std::size_t>(end - json.data()));
  return json;
}

inline std::string json_object(field_list fields) {
  return fields.empty() ? "{}" : "{" + json_members(fields) + "}";
}

/// One of `fields` as people read it: text as it is, and the rest as JSON. A scalar has no quotes,
/// so it reads the same before and after a trip through a JSON file.
inline std::string value_text(field_list fields, field const& value) {
  if (value.kind == field_kind::text) return std::string(value.text);
  if (is_group(value)) {
    return json_members(whole_value(fields, value)).substr(json_string(value.key).size() + 1);
  }
  char digits[number_bound];
  std::string text(digits, put_json_scalar(digits, value));
  std::erase(text, '"');
  return text;
}

/// The text of the member `key`; empty if there is none.
inline std::string member_text(field_list fields, std::string_view key) {
  field const* const value = find_field(fields, key);
  return value != nullptr ? value_text(fields, *value) : std::string();
}

}  // namespace tracelet::analysis
