#pragma once

#include <concepts>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <tracelet/base/settings.hpp>
#include <unordered_map>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Numbers distinct texts from 0, and keeps one copy of each. Views stay valid when it is moved.
class string_pool {
 public:
  string_pool() = default;
  string_pool(string_pool&&) = default;
  string_pool& operator=(string_pool&&) = default;

  std::uint32_t number(std::string_view text) {
    if (auto const found = numbers_.find(text); found != numbers_.end()) return found->second;
    auto const next = static_cast<std::uint32_t>(texts_.size());
    numbers_.emplace(texts_.emplace_back(text), next);
    return next;
  }
  std::string_view keep(std::string_view text) { return texts_[number(text)]; }
  std::string_view operator[](std::uint32_t number) const { return texts_[number]; }
  std::size_t size() const noexcept { return texts_.size(); }

 private:
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, std::uint32_t> numbers_;
};

/// Values, numbered from 0 in the order of their first use, under keys of texts and integers.
template <class Value>
class keyed_list {
 public:
  /// The number of the value with this key. `make` is called if the key is new.
  template <std::invocable Make, class... Parts>
  std::uint32_t number(Make make, Parts const&... parts) {
    key_.clear();
    (append(parts), ...);
    std::uint32_t const found = keys_.number(key_);
    if (found == values_.size()) values_.push_back(make());
    return found;
  }
  /// The value with this key, which starts as `Value{}`.
  template <class... Parts>
  Value& at(Parts const&... parts) {
    return values_[number([] { return Value{}; }, parts...)];
  }

  Value& operator[](std::size_t number) { return values_[number]; }
  Value const& operator[](std::size_t number) const { return values_[number]; }
  std::size_t size() const noexcept { return values_.size(); }
  auto begin() noexcept { return values_.begin(); }
  auto end() noexcept { return values_.end(); }
  auto begin() const noexcept { return values_.begin(); }
  auto end() const noexcept { return values_.end(); }

 private:
  void append(std::integral auto part) {
    key_.append(reinterpret_cast<char const*>(&part), sizeof part);
  }
  void append(std::string_view part) {
    append(static_cast<std::uint32_t>(part.size()));
    key_.append(part);
  }

  std::string key_;
  string_pool keys_;
  std::deque<Value> values_;
};

/// A number for `text` within `scope`. Two differ but for a chance of one in 2^64.
constexpr std::uint64_t fingerprint(std::uint64_t scope, std::string_view text) noexcept {
  std::uint64_t hash = (scope + 1) * 0x9E3779B97F4A7C15U;
  for (char const c : text) {
    hash = (hash ^ (hash >> 32U) ^ static_cast<unsigned char>(c)) * 0xD6E8FEB86659FD93U;
  }
  return hash;
}

constexpr std::uint64_t thread_key(std::uint32_t pid, std::uint32_t tid) noexcept {
  return std::uint64_t{pid} << 32U | tid;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
