#pragma once

#include <tracelet/base/settings.hpp>

#if defined(_MSVC_TRADITIONAL) && _MSVC_TRADITIONAL
#error "tracelet: the macros need the standard preprocessor. Compile with /Zc:preprocessor."
#endif

// Each drop-in file compiles the engine, most of which runs once. GCC takes a quarter less time
// over that at -O1. It then also stops looking into every override of a virtual function that is
// called, which would have it work on writers that no tracer names. Before version 12 the attribute
// dropped the command line's other options.
#if defined(__GNUC__) && __GNUC__ >= 12 && !defined(__clang__) && defined(__OPTIMIZE__) && \
    !defined(__OPTIMIZE_SIZE__)
// The passes that are left out cost time and gain nothing here. Those that are added are cheap, and
// make code smaller.
#define TRACELET_DETAIL_PASSES                                                                  \
  "O1,no-tree-pta,no-tree-loop-optimize,no-tree-dominator-opts,no-tree-ch,no-tree-sink,no-dse," \
  "no-move-loop-invariants,no-shrink-wrap,peephole2,optimize-sibling-calls,crossjumping,"       \
  "store-merging"
#define TRACELET_DETAIL_LIGHT [[gnu::noinline, gnu::optimize(TRACELET_DETAIL_PASSES)]]
// A frame pointer makes the unwinding tables smaller.
#define TRACELET_DETAIL_SMALL \
  [[gnu::noinline, gnu::optimize(TRACELET_DETAIL_PASSES ",no-omit-frame-pointer")]]
#else
#define TRACELET_DETAIL_SMALL TRACELET_DETAIL_NOINLINE
#define TRACELET_DETAIL_LIGHT TRACELET_DETAIL_NOINLINE
#endif

#if defined(__GNUC__)
// Inlined even at -O0, which is how a null tracer leaves no call behind.
#define TRACELET_DETAIL_INLINE [[gnu::always_inline]] inline
#define TRACELET_DETAIL_NOINLINE [[gnu::noinline]]
// Optimized for size and kept out of line, which also makes it quick to compile.
#define TRACELET_DETAIL_COLD [[gnu::cold]] TRACELET_DETAIL_SMALL
#define TRACELET_DETAIL_SIGNATURE __PRETTY_FUNCTION__
#define TRACELET_DETAIL_FUNCTION __PRETTY_FUNCTION__  // must be an array
#elif defined(_MSC_VER)
#define TRACELET_DETAIL_INLINE __forceinline
#define TRACELET_DETAIL_NOINLINE __declspec(noinline)
#define TRACELET_DETAIL_COLD __declspec(noinline)
#define TRACELET_DETAIL_SIGNATURE __FUNCSIG__
#define TRACELET_DETAIL_FUNCTION __FUNCSIG__
#else
#include <source_location>
#define TRACELET_DETAIL_INLINE inline
#define TRACELET_DETAIL_NOINLINE
#define TRACELET_DETAIL_COLD
#define TRACELET_DETAIL_SIGNATURE std::source_location::current().function_name()
#define TRACELET_DETAIL_FUNCTION __func__
#endif

// One copy per executable or shared library (LOCAL), or one per process (SHARED).
#if defined(__GNUC__) && !defined(_WIN32)
#define TRACELET_DETAIL_LOCAL [[gnu::visibility("hidden")]]
#define TRACELET_DETAIL_SHARED [[gnu::visibility("default")]]
// An explicit instantiation takes only this syntax.
#define TRACELET_DETAIL_SHARED_INSTANCE __attribute__((visibility("default")))
#else
#define TRACELET_DETAIL_LOCAL
#define TRACELET_DETAIL_SHARED
#define TRACELET_DETAIL_SHARED_INSTANCE
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define TRACELET_DETAIL_EXCEPTIONS 1
#else
#define TRACELET_DETAIL_EXCEPTIONS 0
#endif

// Whether the dynamic linker can give all modules one copy of an inline variable.
#if defined(_WIN32)
#define TRACELET_DETAIL_MERGES_DATA 0
#else
#define TRACELET_DETAIL_MERGES_DATA 1
#endif

// GCC and nvcc take a class template's friend that is no template for a mistake.
#if defined(__NVCC__) && defined(__GNUC__) && !defined(__clang__)
#define TRACELET_DETAIL_NON_TEMPLATE_FRIEND(declaration)                                        \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1301") _Pragma("GCC diagnostic push") \
      _Pragma("GCC diagnostic ignored \"-Wnon-template-friend\"")                               \
          declaration _Pragma("GCC diagnostic pop") _Pragma("nv_diagnostic pop")
#elif defined(__NVCC__)
#define TRACELET_DETAIL_NON_TEMPLATE_FRIEND(declaration)         \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1301") \
      declaration _Pragma("nv_diagnostic pop")
#elif defined(__GNUC__) && !defined(__clang__)
#define TRACELET_DETAIL_NON_TEMPLATE_FRIEND(declaration)                                     \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wnon-template-friend\"") \
      declaration _Pragma("GCC diagnostic pop")
#else
#define TRACELET_DETAIL_NON_TEMPLATE_FRIEND(declaration) declaration
#endif

// These go around a use of `__COUNTER__`, which is an extension to Clang 22's -Wpedantic.
#if defined(__clang__)
#define TRACELET_DETAIL_ALLOW_COUNTER \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wpedantic\"")
#define TRACELET_DETAIL_END_ALLOW _Pragma("clang diagnostic pop")
#else
#define TRACELET_DETAIL_ALLOW_COUNTER
#define TRACELET_DETAIL_END_ALLOW
#endif

#if defined(__GNUC__)
#define TRACELET_DETAIL_ASSUME(condition) ((condition) ? void() : __builtin_unreachable())
// `std::assume_aligned` would cost every file <memory>.
#define TRACELET_DETAIL_ALIGNED(pointer, size) __builtin_assume_aligned(pointer, size)
// GCC 12 lets [[likely]] weigh only the last operand of an &&.
#define TRACELET_DETAIL_LIKELY(condition) (__builtin_expect(static_cast<long>(condition), 1) != 0)
#else
#define TRACELET_DETAIL_ASSUME(condition) void()
#define TRACELET_DETAIL_ALIGNED(pointer, size) static_cast<void*>(pointer)
#define TRACELET_DETAIL_LIKELY(condition) (condition)
#endif

// With Clang 14 and libstdc++ in C++23, `std::is_constant_evaluated()` is true even at run time.
#if defined(__GNUC__)
#define TRACELET_DETAIL_IS_CONSTANT_EVALUATED() __builtin_is_constant_evaluated()
#else
#include <type_traits>
#define TRACELET_DETAIL_IS_CONSTANT_EVALUATED() ::std::is_constant_evaluated()
#endif

// Declares a second variable, only for the sake of its initializer. It is a pointer, because GCC 12
// runs a `co_await` in a branch that is not taken if the result goes to a constructor. For Clang it
// is an object: see `null_scope`.
#if defined(__clang__)
#define TRACELET_DETAIL_SPARE(name) name
#else
#define TRACELET_DETAIL_SPARE(name) *name
#endif
