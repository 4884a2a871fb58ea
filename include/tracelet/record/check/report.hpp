#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/record/factories.hpp>

// What a check that has failed hands over. Making its message and its exception takes <string> and
// <stdexcept>, so a file with core.hpp leaves that to the one with the engine.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

class check_message {
 public:
  virtual void add(std::string_view text) = 0;
  virtual void add(std::int64_t number) = 0;
  virtual void add(std::uint64_t number) = 0;
  virtual void add(float number) = 0;
  virtual void add(double number) = 0;

 protected:
  ~check_message() = default;
};

struct check_report {
  std::uint32_t code, line;
  char const* file = nullptr;  // and without it, nothing else
  char const* condition = nullptr;
  void (*add_parts)(check_message&, void const* parts) = nullptr;
  void const* parts = nullptr;
};

// NOLINTNEXTLINE(readability-identifier-naming)
namespace define_TRACELET_IMPLEMENT_in_one_file_or_link_tracelet_compiled {

/// Defined in failure.hpp. A template on exceptions, so that files built with and without them can
/// be linked together.
template <bool Throws>
[[noreturn]] TRACELET_DETAIL_FACTORY TRACELET_DETAIL_COLD void fail_check(
    check_report const& report);

}  // namespace define_TRACELET_IMPLEMENT_in_one_file_or_link_tracelet_compiled

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
