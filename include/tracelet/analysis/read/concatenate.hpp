#pragma once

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

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
