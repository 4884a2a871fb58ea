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
  clear,    // likewise, but the spans that are open stay
  final,
  journal,  // only asks for the output's name, without any number
};

struct write_request {
  write_reason why;
  std::string_view path = {};  // if given, it is meant exactly
  byte_sink* sink = nullptr;
  bool is_part = false;  // of a rotation

  constexpr bool writes() const noexcept {
    return why != write_reason::discard && why != write_reason::clear;
  }
  constexpr bool forgets_events() const noexcept {
    return why == write_reason::window || !writes();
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
