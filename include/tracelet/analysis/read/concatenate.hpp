#pragma once

#include <algorithm>
#include <tracelet/event/field.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// One list after the other, held in `storage`.
inline field_list concatenate(field_list first, field_list second, std::vector<field>& storage) {
  storage.assign(first.begin(), first.end());
  storage.insert(storage.end(), second.begin(), second.end());
  return storage;
}

/// The same, without those of the first whose keys the second has too.
inline field_list override_fields(field_list first, field_list second,
                                  std::vector<field>& storage) {
  std::vector<std::string_view> keys;
  for (std::size_t at = 0; at < second.size() && !first.empty(); at = skip_value(second, at)) {
    if (!is_flow(second[at])) keys.push_back(second[at].key);
  }
  std::sort(keys.begin(), keys.end());
  storage.clear();
  for (std::size_t at = 0, next = 0; at < first.size(); at = next) {
    next = skip_value(first, at);
    if (!is_flow(first[at]) && std::binary_search(keys.begin(), keys.end(), first[at].key))
      continue;
    storage.insert(storage.end(), first.data() + at, first.data() + next);
  }
  storage.insert(storage.end(), second.begin(), second.end());
  return storage;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
