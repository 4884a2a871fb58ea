#pragma once

#include <tracelet/base/fixed_string.hpp>
#include <tracelet/event/field.hpp>

// A span is part of another, its whole, by two plain arguments. So every format holds that as it
// is. Each is a list of ids, and may come several times. An id is as good as random, and so needs
// no mending when the traces of several processes become one.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The id of a span whose context was taken.
inline constexpr fixed_string context_key = "tracelet.context";
/// The ids of a span's wholes. 0 stands for a span that was not recorded.
inline constexpr fixed_string part_of_key = "tracelet.part_of";

/// The category of the arrows that are drawn from these for a viewer. Our readers pass over them.
inline constexpr std::string_view part_arrow_category = "tracelet.part";

constexpr bool is_part_key(std::string_view key) noexcept {
  return key == context_key.view() || key == part_of_key.view();
}

/// Visits the ids of all the arguments with this key.
template <class Visit>
constexpr void for_each_id(field_list args, std::string_view key, Visit visit) {
  for (std::size_t at = 0, next = 0; at < args.size(); at = next) {
    next = skip_value(args, at);
    if (args[at].key != key) continue;
    for (field const& f : args.subspan(at, next - at)) {
      if (f.is_number() && !f.is_real() && f.bits != 0) visit(f.bits);
    }
  }
}

/// What is left of an async span for its async parts to nest in. They must ask in the order of
/// their starts. So of parts that run side by side, the first nests.
struct room_for_parts {
  constexpr room_for_parts(std::int64_t start, std::int64_t end) noexcept
      : start_ns(start), end_ns(end), free_from_ns(start) {}

  /// One with its whole's very times does not nest, since nothing would show which is which.
  constexpr bool take(std::int64_t from_ns, std::int64_t to_ns) noexcept {
    if (from_ns < free_from_ns || from_ns >= end_ns || to_ns > end_ns ||
        (from_ns == start_ns && to_ns == end_ns))
      return false;
    free_from_ns = to_ns;
    return true;
  }

  std::int64_t start_ns, end_ns, free_from_ns;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
