#pragma once

#include <tracelet/analysis/read_options.hpp>

#include "analysis/base/key_set.hpp"

namespace tracelet::analysis {

/// The members of one event of Chrome's format, as written: a number is its digits. A missing or
/// null one is empty.
struct chrome_event {
  /// Of one of the `others`.
  std::string_view text(std::string_view key) const {
    field const* const found = find_field(others, key);
    return found != nullptr ? found->text : "";
  }

  bool is_set(std::string_view key) const {
    field const* const found = find_field(others, key);
    return found != nullptr && found->bits != 0;
  }

  std::uint64_t offset = 0;
  std::string_view ph, name, cat, ts, dur, pid, tid;
  field_list args, others;
};

/// Which arguments a reader passes on.
class needed_keys {
 public:
  explicit needed_keys(read_options const& options) : is_all_(!options.needed_args) {
    if (is_all_) return;
    for (std::string const& key : *options.needed_args) keys_.add(key);
    keys_.add("stream");  // it may decide an event's thread
  }

  bool has(std::string_view key) const noexcept { return is_all_ || keys_.find(key); }

 private:
  key_set keys_;
  bool is_all_;
};

}  // namespace tracelet::analysis
