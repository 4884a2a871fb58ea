#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <tracelet/base/settings.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_READING_ABI {

struct read_options {
  /// If given, a reader may leave out all other arguments but counters' samples, to save time.
  std::optional<std::vector<std::string>> needed_args = {};
  /// Called now and then with the number of the file's bytes read so far.
  std::function<void(std::uint64_t)> on_progress = {};
  /// With a path: also read the tensors' data from the file beside it, as `tensor_data` events.
  bool tensor_data = false;
  /// A reader may leave out what ended before this time. That of a journal does, but it always
  /// gives the last events and the open spans.
  std::int64_t from_ns = INT64_MIN;
  /// In the whole journal of a program that still runs, open spans last until this time since the
  /// Unix epoch. With 0 it is that of the reading.
  std::int64_t now_ns = 0;
};

}  // namespace TRACELET_READING_ABI
}  // namespace tracelet
