#pragma once

#include <cstdint>
#include <tracelet/platform/thread_local.hpp>
#include <tracelet/record/backend.hpp>
#include <tracelet/record/factories.hpp>
#include <tracelet/record/layout.hpp>

/// Part of each trace's key, so that argument-dependent lookup finds what TRACELET_DECLARE has put
/// in the global namespace.
struct TRACELET_DETAIL_SHARED tracelet_global;

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// What names a trace: a hash of its policies. A key made of the policy types would be hidden by
/// -fvisibility=hidden, and each shared library would get a trace of its own. `Local` is the
/// policies themselves if one is in an unnamed namespace, where its name says too little.
template <std::uint64_t Hash, class Local = tracelet_global>
struct TRACELET_DETAIL_SHARED trace_key {
  static constexpr std::uint64_t hash = Hash;
  using local = Local;

  // Defined by the `policy_set` with this key, and so the way back from a key to its policies.
  TRACELET_DETAIL_NON_TEMPLATE_FRIEND(friend auto policies_of(trace_key);)
};

/// Defined in blueprint/trace_owner.hpp.
template <class Policies>
TRACELET_DETAIL_LOCAL backend& start_backend() noexcept;

using backend_getter = backend& (*)() noexcept;

/// What TRACELET_DEFINE gives the other modules of its trace.
struct exported_trace {
  backend_getter engine;
  std::uint32_t* gate;
  thread_block* (*block)() noexcept;
  services const& (*open_services)() noexcept;
};

/// TRACELET_DECLARE adds an overload for a tracer's key, and TRACELET_DEFINE defines it.
template <class Key>
concept declared = requires(Key key) {
  tracelet_declared_trace(key);
};

template <class Key>
TRACELET_DETAIL_LOCAL backend& find_backend() noexcept {
  if constexpr (declared<Key>) {
    return tracelet_declared_trace(Key{}).engine();
  } else {
    return start_backend<decltype(policies_of(Key{}))>();
  }
}

}  // namespace detail
}  // namespace TRACELET_ABI

namespace TRACELET_DETAIL_STATE {

/// The dynamic linker picks one copy of these for the process. `owner` then leads to the backend of
/// the module whose copy it picked. All are constant-initialized: nothing runs at start-up.
template <std::uint64_t Hash, class Local>
struct TRACELET_DETAIL_SHARED trace_state {
  static inline constinit std::uint32_t gate = detail::unopened_gate;
  static inline constinit thread_local detail::thread_locals thread{};
  static inline constinit detail::block_cache cache{};
  static inline constinit detail::backend_getter owner =
      &detail::find_backend<detail::trace_key<Hash, Local>>;
};

}  // namespace TRACELET_DETAIL_STATE

inline namespace TRACELET_ABI {
namespace detail {

template <class Key>
using trace_state = TRACELET_DETAIL_STATE::trace_state<Key::hash, typename Key::local>;

/// Compilers keep a thread-local's address across calls, though a fiber may come back from one on
/// another thread. So it is taken in a function of its own.
template <class Key>
TRACELET_DETAIL_LOCAL TRACELET_DETAIL_NOINLINE thread_block* look_up_block() noexcept {
  return trace_state<Key>::thread.fast;
}

/// Always the present thread's, however it is inlined.
template <class Key>
TRACELET_DETAIL_INLINE thread_block* present_block() noexcept {
  if constexpr (platform::rereads_thread_locals) {
    return trace_state<Key>::thread.fast;
  } else {
    if constexpr (platform::has_thread_pointer) {
      std::uintptr_t const self = platform::thread_pointer();
      block_cache_entry const& entry = trace_state<Key>::cache.entry_for(self);
      if (TRACELET_DETAIL_LIKELY(platform::load_acquire(entry.thread) == self)) return entry.fast;
    }
    return look_up_block<Key>();
  }
}

/// How recording code reaches a trace. Windows merges no data between DLLs, so there a declared
/// tracer asks the module that defines it.
template <class Key>
struct trace_access {
  using key = Key;

  static constexpr bool has_patterns = true;
  static constexpr bool is_remote = !TRACELET_DETAIL_MERGES_DATA && declared<Key>;

  TRACELET_DETAIL_INLINE static backend& engine() noexcept {
    if constexpr (is_remote) {
      return find_backend<Key>();
    } else {
      return trace_state<Key>::owner();
    }
  }
  /// For a declared tracer, only the file that defines it need have the engine.
  template <class Services = engine_services>
  TRACELET_DETAIL_INLINE static services const& service() noexcept {
    if constexpr (declared<Key>) {
      return tracelet_declared_trace(Key{}).open_services();
    } else {
      return factory::open_services<Services>();
    }
  }

  /// Calls one of the services for this trace.
  template <auto Service, class... Args>
  TRACELET_DETAIL_INLINE static auto request(Args&&... args) {
    return (service().*Service)(engine(), static_cast<Args&&>(args)...);
  }

  /// An event now would come from the tracer's own work, perhaps while it is still being made.
  TRACELET_DETAIL_INLINE static bool is_busy() noexcept {
    return !is_remote && trace_state<Key>::thread.busy;
  }
  TRACELET_DETAIL_INLINE static std::uint32_t& gate() noexcept {
    if constexpr (is_remote) {
      return *tracelet_declared_trace(Key{}).gate;
    } else {
      return trace_state<Key>::gate;
    }
  }
  TRACELET_DETAIL_INLINE static thread_block* block() noexcept {
    if constexpr (is_remote) {
      return tracelet_declared_trace(Key{}).block();
    } else {
      return present_block<Key>();
    }
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
