#pragma once

#include <bit>
#include <cstdint>
#include <tracelet/base/buffer.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Histograms of durations that share one store. Each power of two is a page of 64 buckets, made
/// when first hit. The middle of a bucket is thus within 1/128 of every value in it.
class histograms {
  static constexpr unsigned page_bits = 6;
  static constexpr unsigned page_size = 1U << page_bits;
  static constexpr unsigned page_count = 64 - page_bits;

 public:
  /// One histogram. All zeros is an empty one.
  struct handle {
    std::uint32_t page_ends[page_count];  // positions in the store; 0 for a page not yet made
  };

  explicit histograms(scratch& memory) noexcept : counts_(memory) {}

  void add(handle& histogram, std::int64_t duration_ns) noexcept {
    auto const value = static_cast<std::uint64_t>(duration_ns);
    auto const page = static_cast<unsigned>(std::bit_width(value >> page_bits));
    std::uint32_t& end = histogram.page_ends[page];
    if (end == 0) {
      if (!counts_.cover(counts_.size() + page_size)) return;
      end = static_cast<std::uint32_t>(counts_.size());
    }
    ++counts_[end - page_size + (value >> bucket_bits(page)) % page_size];
  }

  /// An estimate of the `rank`th smallest value, counting from 1.
  std::int64_t at_rank(handle const& histogram, std::uint64_t rank) const noexcept {
    std::uint64_t seen = 0;
    for (unsigned page = 0; page < page_count; ++page) {
      std::uint32_t const end = histogram.page_ends[page];
      for (unsigned bucket = 0; end != 0 && bucket < page_size; ++bucket) {
        seen += counts_[end - page_size + bucket];
        if (seen < rank) continue;
        std::int64_t const width = std::int64_t{1} << bucket_bits(page);
        return (page == 0 ? bucket : page_size + bucket) * width + width / 2;
      }
    }
    return 0;
  }

  /// Every handle must be zeroed as well.
  void clear() noexcept { counts_.clear(); }

 private:
  static constexpr unsigned bucket_bits(unsigned page) noexcept { return page == 0 ? 0 : page - 1; }

  buffer<std::uint64_t> counts_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
