#pragma once

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// A few keys, numbered from 0. It is asked about every argument, and rules out most by their size.
class key_set {
 public:
  std::size_t add(std::string_view key) {
    if (auto const known = find(key)) return *known;
    sizes_ |= size_bit(key);
    keys_.emplace_back(key);
    return keys_.size() - 1;
  }

  std::optional<std::size_t> find(std::string_view key) const noexcept {
    if ((sizes_ & size_bit(key)) == 0) return std::nullopt;
    for (std::size_t at = 0; at < keys_.size(); ++at) {
      if (keys_[at] == key) return at;
    }
    return std::nullopt;
  }

  std::vector<std::string> const& all() const noexcept { return keys_; }

 private:
  static constexpr std::uint64_t size_bit(std::string_view key) noexcept {
    return std::uint64_t{1} << std::min<std::size_t>(key.size(), 63);
  }

  std::vector<std::string> keys_;
  std::uint64_t sizes_ = 0;
};

}  // namespace tracelet::analysis
