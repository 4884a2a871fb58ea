#pragma once

#include <memory>
#include <tracelet/tracelet.hpp>

namespace test {

/// A scope that ends only on request: in effect, one that `longjmp` leaves, or a coroutine's.
template <class T>
class loose_scope {
 public:
  explicit loose_scope(int number) {
    site::scope(*new (memory_) scope, tracelet::arg<"i">(number));
  }
  loose_scope() { site::scope(*new (memory_) scope); }
  void end() { std::destroy_at(reinterpret_cast<scope*>(memory_)); }

 private:
  using site = tracelet::detail::site<typename T::source, "callback", "", 1>;
  using scope = typename T::source::scope;

  alignas(scope) std::byte memory_[sizeof(scope)]{};
};

}  // namespace test
