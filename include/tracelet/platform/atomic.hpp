#pragma once

#include <tracelet/base/compiler.hpp>
#include <type_traits>

// Atomic access to plain variables. What threads share must stay trivially copyable, because it
// may live in a mapped file, and its owner reads it without any ordering. The builtins spare every
// file <atomic>, and libc++ has `atomic_ref` only from version 19.

#if defined(__GNUC__) && !(TRACELET_DETAIL_PORTABLE && defined(__GLIBCXX__))
#define TRACELET_DETAIL_ATOMIC(builtin, standard) builtin
#else
#include <atomic>
#define TRACELET_DETAIL_ATOMIC(builtin, standard) standard
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

template <class T>
TRACELET_DETAIL_INLINE T load_relaxed(T const& from) noexcept {
  return TRACELET_DETAIL_ATOMIC(
      __atomic_load_n(&from, __ATOMIC_RELAXED),
      std::atomic_ref(const_cast<T&>(from)).load(std::memory_order_relaxed));
}

template <class T>
TRACELET_DETAIL_INLINE T load_acquire(T const& from) noexcept {
  return TRACELET_DETAIL_ATOMIC(
      __atomic_load_n(&from, __ATOMIC_ACQUIRE),
      std::atomic_ref(const_cast<T&>(from)).load(std::memory_order_acquire));
}

template <class T>
TRACELET_DETAIL_INLINE void store_relaxed(T& to, std::type_identity_t<T> value) noexcept {
  TRACELET_DETAIL_ATOMIC(__atomic_store_n(&to, value, __ATOMIC_RELAXED),
                         std::atomic_ref(to).store(value, std::memory_order_relaxed));
}

template <class T>
TRACELET_DETAIL_INLINE void store_release(T& to, std::type_identity_t<T> value) noexcept {
  TRACELET_DETAIL_ATOMIC(__atomic_store_n(&to, value, __ATOMIC_RELEASE),
                         std::atomic_ref(to).store(value, std::memory_order_release));
}

/// Relaxed. Returns the new value.
template <class T>
TRACELET_DETAIL_INLINE T add_to(T& to, std::type_identity_t<T> value) noexcept {
  return TRACELET_DETAIL_ATOMIC(
      __atomic_add_fetch(&to, value, __ATOMIC_RELAXED),
      std::atomic_ref(to).fetch_add(value, std::memory_order_relaxed) + value);
}

/// Acquires and releases. On failure `expected` gets the present value.
template <class T>
TRACELET_DETAIL_INLINE bool compare_exchange(T& to, T& expected,
                                             std::type_identity_t<T> value) noexcept {
  return TRACELET_DETAIL_ATOMIC(
      __atomic_compare_exchange_n(&to, &expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE),
      std::atomic_ref(to).compare_exchange_strong(expected, value, std::memory_order_acq_rel));
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
