#pragma once

#include <cstddef>
#include <cstdint>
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

// Whether every store is a release, and no sanitizer needs to be told so.
#if defined(__has_feature)
#define TRACELET_DETAIL_HAS_FEATURE(name) __has_feature(name)
#else
#define TRACELET_DETAIL_HAS_FEATURE(name) 0
#endif
#if defined(__GNUC__) && defined(__x86_64__) && !defined(__ILP32__) && \
    !TRACELET_DETAIL_PORTABLE && !defined(__SANITIZE_THREAD__) &&      \
    !TRACELET_DETAIL_HAS_FEATURE(thread_sanitizer)
#define TRACELET_DETAIL_ORDERED_STORES 1
#else
#define TRACELET_DETAIL_ORDERED_STORES 0
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// An atomic access needs its variable aligned to its size, and i386 aligns a 64-bit member to 4
/// bytes. So no 32-bit system accepts a plain one.
template <class T>
concept atomic_word = sizeof(T) <= sizeof(void*);  // else declare it as shared_u64 or shared_i64

template <atomic_word T>
TRACELET_DETAIL_INLINE T load_relaxed(T const& from) noexcept {
  return TRACELET_DETAIL_ATOMIC(
      __atomic_load_n(&from, __ATOMIC_RELAXED),
      std::atomic_ref(const_cast<T&>(from)).load(std::memory_order_relaxed));
}

template <atomic_word T>
TRACELET_DETAIL_INLINE T load_acquire(T const& from) noexcept {
  return TRACELET_DETAIL_ATOMIC(
      __atomic_load_n(&from, __ATOMIC_ACQUIRE),
      std::atomic_ref(const_cast<T&>(from)).load(std::memory_order_acquire));
}

template <atomic_word T>
TRACELET_DETAIL_INLINE void store_relaxed(T& to, std::type_identity_t<T> value) noexcept {
  TRACELET_DETAIL_ATOMIC(__atomic_store_n(&to, value, __ATOMIC_RELAXED),
                         std::atomic_ref(to).store(value, std::memory_order_relaxed));
}

template <atomic_word T>
TRACELET_DETAIL_INLINE void store_release(T& to, std::type_identity_t<T> value) noexcept {
  TRACELET_DETAIL_ATOMIC(__atomic_store_n(&to, value, __ATOMIC_RELEASE),
                         std::atomic_ref(to).store(value, std::memory_order_release));
}

/// Moves a pointer on, as `store_release` would. No other thread may change it.
TRACELET_DETAIL_INLINE void advance_release(std::byte*& pointer, std::size_t size) noexcept {
#if TRACELET_DETAIL_ORDERED_STORES
  // One instruction, where compilers spend two on an atomic.
  asm volatile("add{q %1, %0| %0, %1}" : "+m"(pointer) : "er"(size) : "memory");
#else
  store_release(pointer, pointer + size);
#endif
}

/// Keeps the compiler from moving a store across this, so that a core which is stopped has made
/// them in order.
TRACELET_DETAIL_INLINE void keep_order() noexcept {
  TRACELET_DETAIL_ATOMIC(__atomic_signal_fence(__ATOMIC_SEQ_CST),
                         std::atomic_signal_fence(std::memory_order_seq_cst));
}

enum class order { less, equal, greater };

/// Reads `shared` once, and says how it stands to `value`.
TRACELET_DETAIL_INLINE order compare_relaxed(std::uint32_t const& shared,
                                             std::uint32_t value) noexcept {
#if TRACELET_DETAIL_ORDERED_STORES && !defined(__NVCC__)
  // Compilers would load it into a register, and compare twice. Unlikely branches are not padded.
  asm goto("cmp{l %1, %0| %0, %1}\n\tjb %l[less]\n\tjne %l[greater]"
           :
           : "m"(shared), "r"(value)
           : "cc"
           : less, greater);
  return order::equal;
less:
  [[unlikely]] return order::less;
greater:
  [[unlikely]] return order::greater;
#else
  std::uint32_t const seen = load_relaxed(shared);
  if (seen < value) return order::less;
  return TRACELET_DETAIL_LIKELY(seen == value) ? order::equal : order::greater;
#endif
}

/// Relaxed. Returns the new value.
template <atomic_word T>
TRACELET_DETAIL_INLINE T add_to(T& to, std::type_identity_t<T> value) noexcept {
  return TRACELET_DETAIL_ATOMIC(
      __atomic_add_fetch(&to, value, __ATOMIC_RELAXED),
      std::atomic_ref(to).fetch_add(value, std::memory_order_relaxed) + value);
}

/// Acquires and releases. On failure `expected` gets the present value.
template <atomic_word T>
TRACELET_DETAIL_INLINE bool compare_exchange(T& to, T& expected,
                                             std::type_identity_t<T> value) noexcept {
  return TRACELET_DETAIL_ATOMIC(
      __atomic_compare_exchange_n(&to, &expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE),
      std::atomic_ref(to).compare_exchange_strong(expected, value, std::memory_order_acq_rel));
}

#if UINTPTR_MAX > UINT32_MAX

using shared_u64 = std::uint64_t;
using shared_i64 = std::int64_t;

#else

/// A class, because a template's argument loses an alignment that a member or an alias was given.
template <class T>
struct double_word {
  double_word() = default;
  constexpr double_word(T initial) noexcept : value(initial) {}
  constexpr operator T() const noexcept { return value; }
  constexpr void operator+=(T more) noexcept { value += more; }
  constexpr void operator-=(T less) noexcept { value -= less; }

  alignas(8) T value;
};

using shared_u64 = double_word<std::uint64_t>;
using shared_i64 = double_word<std::int64_t>;

// Each names the member in the builtin itself. Given a `T&`, Clang would call libatomic.

template <class T>
TRACELET_DETAIL_INLINE T load_relaxed(double_word<T> const& from) noexcept {
  return TRACELET_DETAIL_ATOMIC(
      __atomic_load_n(&from.value, __ATOMIC_RELAXED),
      std::atomic_ref(const_cast<T&>(from.value)).load(std::memory_order_relaxed));
}

template <class T>
TRACELET_DETAIL_INLINE T load_acquire(double_word<T> const& from) noexcept {
  return TRACELET_DETAIL_ATOMIC(
      __atomic_load_n(&from.value, __ATOMIC_ACQUIRE),
      std::atomic_ref(const_cast<T&>(from.value)).load(std::memory_order_acquire));
}

template <class T>
TRACELET_DETAIL_INLINE void store_relaxed(double_word<T>& to,
                                          std::type_identity_t<T> value) noexcept {
  TRACELET_DETAIL_ATOMIC(__atomic_store_n(&to.value, value, __ATOMIC_RELAXED),
                         std::atomic_ref(to.value).store(value, std::memory_order_relaxed));
}

template <class T>
TRACELET_DETAIL_INLINE void store_release(double_word<T>& to,
                                          std::type_identity_t<T> value) noexcept {
  TRACELET_DETAIL_ATOMIC(__atomic_store_n(&to.value, value, __ATOMIC_RELEASE),
                         std::atomic_ref(to.value).store(value, std::memory_order_release));
}

template <class T>
TRACELET_DETAIL_INLINE T add_to(double_word<T>& to, std::type_identity_t<T> value) noexcept {
  return TRACELET_DETAIL_ATOMIC(
      __atomic_add_fetch(&to.value, value, __ATOMIC_RELAXED),
      std::atomic_ref(to.value).fetch_add(value, std::memory_order_relaxed) + value);
}

template <class T>
TRACELET_DETAIL_INLINE bool compare_exchange(double_word<T>& to, T& expected,
                                             std::type_identity_t<T> value) noexcept {
  return TRACELET_DETAIL_ATOMIC(__atomic_compare_exchange_n(&to.value, &expected, value, false,
                                                            __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE),
                                std::atomic_ref(to.value).compare_exchange_strong(
                                    expected, value, std::memory_order_acq_rel));
}

#endif

/// Adds one, as `store_relaxed` would. No other thread may change it.
TRACELET_DETAIL_INLINE void count_one(shared_u64& counter) noexcept {
#if TRACELET_DETAIL_ORDERED_STORES
  asm("inc{q|} %0" : "+m"(counter));  // one instruction, where compilers spend three
#else
  store_relaxed(counter, counter + 1);
#endif
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
