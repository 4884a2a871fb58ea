#pragma once

#include <cstddef>
#include <new>
#include <tracelet/record/values.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A value that may be absent: an optional, without the header for one.
template <class Value>
class maybe_value {
 public:
  static constexpr auto schema = concatenate(letter('?'), Value::schema);

  /// Calls `make` only if the value `is_present`.
  maybe_value(bool is_present, auto const& make) : is_present_(is_present) {
    if (is_present) ::new (static_cast<void*>(&value_)) Value(make());
  }
  maybe_value(maybe_value const& other)
      : maybe_value(other.is_present_, [&] { return other.value_; }) {}
  maybe_value(maybe_value&& other) noexcept
      : maybe_value(other.is_present_, [&] { return static_cast<Value&&>(other.value_); }) {}
  maybe_value& operator=(maybe_value const&) = delete;
  ~maybe_value() {
    if (is_present_) value_.~Value();
  }

  std::size_t size() const noexcept { return 1 + (is_present_ ? value_.size() : 0); }
  std::byte* put(std::byte* at) const noexcept {
    at = put_raw(at, is_present_);
    return is_present_ ? value_.put(at) : at;
  }

 private:
  union {
    Value value_;
  };
  bool is_present_;
};

/// What `make` returns, if it `is_present`.
template <class Make>
auto maybe(bool is_present, Make const& make) {
  return maybe_value<decltype(make())>(is_present, make);
}

/// The one of some `maybe_value`s that is present, or else null.
template <class... Values>
auto make_choice(Values... values) {
  return make_group<'|', ')'>(static_cast<Values&&>(values)...);
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
