#pragma once

#include <string_view>
#include <tracelet/base/compiler.hpp>
#include <tracelet/output/byte_sink.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

enum class write_reason {
  dump,
  window,   // a file of the run ends, and its events are then forgotten
  discard,  // the same, but nothing is written
  final,
};

struct write_request {
  write_reason why;
  std::string_view path = {};  // if given, it is meant exactly
  byte_sink* sink = nullptr;
  /// Only for the files of a rotation: what a relative path starts from.
  std::string_view rotation_folder = {};

  constexpr bool forgets_events() const noexcept {
    return why == write_reason::window || why == write_reason::discard;
  }
};

/// Remembers whether the caller's sink refused anything.
struct watched_sink final : byte_sink {
  explicit watched_sink(byte_sink* to) noexcept : out(to) {}

  TRACELET_DETAIL_COLD bool write(std::string_view bytes) override {
    failed = failed || !out->write(bytes);
    return !failed;
  }

  byte_sink* out;
  bool failed = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
