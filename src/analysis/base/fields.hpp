#pragma once

#include <tracelet/event/parts.hpp>
#include <tracelet/event/stored_event.hpp>

#include "analysis/base/library.hpp"

// Lists of fields, whose nested values are laid out flat.
namespace tracelet::analysis {

/// The field `value`, which is one of `fields`, with all that it holds.
inline field_list whole_value(field_list fields, field const& value) {
  auto const at = static_cast<std::size_t>(&value - fields.data());
  return fields.subspan(at, skip_value(fields, at) - at);
}

/// The members of a whole value, or none unless it is an object.
inline field_list members_of(field_list value) {
  bool const object = value.size() >= 2 && value.front().kind == field_kind::object;
  return object ? value.subspan(1, value.size() - 2) : field_list();
}

/// Visits each whole value at the top level.
void for_each_value(field_list fields, std::invocable<field_list> auto visit) {
  for (std::size_t at = 0, next = 0; at < fields.size(); at = next) {
    next = skip_value(fields, at);
    visit(fields.subspan(at, next - at));
  }
}

inline void append(std::vector<field>& to, field_list fields) {
  to.insert(to.end(), fields.begin(), fields.end());
}

/// One list after the other, held in `storage`.
inline field_list concatenate(field_list first, field_list second, std::vector<field>& storage) {
  storage.assign(first.begin(), first.end());
  append(storage, second);
  return storage;
}

/// The same, without those of the first whose keys the second has too. Arrows and wholes add up.
inline field_list override_fields(field_list first, field_list second,
                                  std::vector<field>& storage) {
  std::vector<std::string_view> keys;
  for_each_value(first.empty() ? first : second, [&](field_list value) {
    if (!is_flow(value[0]) && !is_part_key(value[0].key)) keys.push_back(value[0].key);
  });
  std::sort(keys.begin(), keys.end());
  storage.clear();
  for_each_value(first, [&](field_list value) {
    if (is_flow(value[0]) || !std::binary_search(keys.begin(), keys.end(), value[0].key))
      append(storage, value);
  });
  append(storage, second);
  return storage;
}

/// A `trace_info` that outlives the call in which it was seen.
class stored_info : public trace_info {
 public:
  stored_info() = default;
  explicit stored_info(trace_info const& info) : trace_info(info), copy_(info.details) {
    details = copy_.args();
  }
  stored_info(stored_info&&) = default;
  stored_info& operator=(stored_info&&) = default;

 private:
  stored_event copy_;
};

}  // namespace tracelet::analysis
