#pragma once

#include <tracelet/record/tensor.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The number of elements, or -1 if the view cannot be read.
inline std::int64_t element_count(tensor const& t) noexcept {
  if (t.shape.count > extents::limit || t.type > dtype::boolean) return -1;
  if (t.strides.count != 0 && t.strides.count != t.shape.count) return -1;
  constexpr std::int64_t limit = std::int64_t{1} << 48U;
  std::int64_t count = 1;
  for (std::int64_t const extent : t.shape) {
    if (extent < 0) return -1;
    count = extent == 0 ? 0 : count <= limit / extent ? count * extent : limit + 1;
  }
  return count > limit || (count != 0 && t.data == nullptr) ? -1 : count;
}

/// Calls `visit(first, count, step)` for each run of elements that lie `step` bytes apart, in
/// row-major order. The tensor has `elements` elements.
template <class Visit>
void for_each_run(tensor const& t, std::int64_t elements, Visit&& visit) {
  if (elements == 0) return;
  auto const* const data = static_cast<std::byte const*>(t.data);
  std::int64_t const size = facts_of(t.type).size;
  if (t.strides.count == 0) return visit(data, elements, size);

  std::size_t const last = t.shape.count - 1;
  std::int64_t index[extents::limit]{};
  std::int64_t offset = 0;
  for (std::int64_t done = 0; done < elements; done += t.shape.values[last]) {
    visit(data + offset * size, t.shape.values[last], t.strides.values[last] * size);
    for (std::size_t axis = last; axis-- > 0;) {
      offset += t.strides.values[axis];
      if (++index[axis] < t.shape.values[axis]) break;
      offset -= index[axis] * t.strides.values[axis];
      index[axis] = 0;
    }
  }
}

/// The least, greatest and mean are those of the finite elements.
struct tensor_statistics {
  double least = 0, greatest = 0, mean = 0;
  std::int64_t finite = 0, nan = 0, infinite = 0;
};

TRACELET_DETAIL_NOINLINE inline tensor_statistics measure_tensor(tensor const& t,
                                                                 std::int64_t elements) noexcept {
  tensor_statistics s;
  // A second sum, scaled down, stays finite where that of the largest doubles does not.
  double sum = 0;
  double scaled_sum = 0;
  for_each_run(t, elements, [&](std::byte const* first, std::int64_t size, std::int64_t step) {
    for (std::int64_t i = 0; i < size; ++i) {
      double const value = read_element(t.type, first + i * step);
      // By its bits, because inference code is often built with -ffast-math.
      std::uint64_t const magnitude = std::bit_cast<std::uint64_t>(value) << 1U;
      constexpr std::uint64_t infinity = std::uint64_t{0x7FF} << 53U;
      if (magnitude >= infinity) {
        ++(magnitude == infinity ? s.infinite : s.nan);
        continue;
      }
      if (s.finite == 0 || value < s.least) s.least = value;
      if (s.finite++ == 0 || value > s.greatest) s.greatest = value;
      sum += value;
      scaled_sum += value * 0x1p-64;
    }
  });
  auto const count = static_cast<double>(s.finite > 0 ? s.finite : 1);
  s.mean = s.least > -0x1p900 && s.greatest < 0x1p900 ? sum / count : scaled_sum / count * 0x1p64;
  s.mean = s.mean < s.least ? s.least : s.mean > s.greatest ? s.greatest : s.mean;
  return s;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
