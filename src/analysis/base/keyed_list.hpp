#pragma once

#include <deque>
#include <memory>
#include <new>
#include <tracelet/base/intern_table.hpp>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// An `intern_table` of texts on the heap. It throws, and its views stay valid when it is moved.
class string_pool {
 public:
  /// A text has another number in each `scope`.
  std::uint32_t number(std::string_view text, std::uint64_t scope = 0) {
    std::uint32_t const found = state_->table.intern(scope, text);
    if (found == intern_table::none) throw std::bad_alloc();
    return found;
  }

  bool contains(std::string_view text) {
    return state_->table.intern(0, text, {}, 0) != intern_table::none;
  }
  std::string_view keep(std::string_view text) { return (*this)[number(text)]; }
  std::string_view operator[](std::uint32_t number) const { return state_->table.text(number); }
  std::size_t size() const noexcept { return state_->table.size(); }

 private:
  struct state {
    scratch memory;
    intern_table table{memory};
  };

  std::unique_ptr<state> state_ = std::make_unique<state>();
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

/// For texts of a few bytes, where a call of `memcmp` takes longer.
TRACELET_DETAIL_INLINE constexpr bool is_same_short(std::string_view a,
                                                    std::string_view b) noexcept {
  bool is_same = a.size() == b.size();
  for (std::size_t at = 0; is_same && at < a.size(); ++at) is_same = a[at] == b[at];
  return is_same;
}

/// A number for `text` within `scope`. Two differ but for a chance of one in 2^64.
constexpr std::uint64_t fingerprint(std::uint64_t scope, std::string_view text) noexcept {
  std::uint64_t hash = (scope + 1) * 0x9E3779B97F4A7C15U;
  for (char const c : text) {
    hash = (hash ^ (hash >> 32U) ^ static_cast<unsigned char>(c)) * 0xD6E8FEB86659FD93U;
  }
  return hash;
}

}  // namespace tracelet::analysis
