#pragma once

#include <cstdint>
#include <tracelet/record/backend.hpp>
#include <tracelet/record/layout.hpp>

/// Part of each trace's key, so that argument-dependent lookup finds what TRACELET_DECLARE has put
/// in the global namespace.
struct TRACELET_DETAIL_SHARED tracelet_global;

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A thread starts with this block. No clock matches its epoch, so it is never written.
inline constexpr thread_block no_block = [] {
  thread_block block{};
  block.epoch = no_epoch;
  return block;
}();

/// What a thread keeps for each tracer. It has no destructor, so it serves to the thread's end.
struct thread_locals {
  /// The block for inline code; `no_block` sends every event out of line.
  thread_block* fast = const_cast<thread_block*>(&no_block);
  thread_block* own = nullptr;
  /// Inside the tracer. Its own use of a traced `operator new` must not come back to it.
  bool busy = false;
};

/// The gate is 0 while recording is off. Otherwise it is even, and counts changes of the filter.
/// A site's verdict is the gate if it passes, and the gate plus one if not.
inline constexpr std::uint32_t unopened_gate = 2;

/// What names a trace: a hash of its policies. A key made of the policy types would be hidden by
/// -fvisibility=hidden, and each shared library would get a trace of its own. `Local` is the
/// policies themselves if one is in an unnamed namespace, where its name says too little.
template <std::uint64_t Hash, class Local = tracelet_global>
struct TRACELET_DETAIL_SHARED trace_key {
  // Defined by the `policy_set` with this key, and so the way back from a key to its policies.
  TRACELET_DETAIL_NON_TEMPLATE_FRIEND(friend auto policies_of(trace_key);)
};

/// Defined in front/trace_owner.hpp.
template <class Policies>
TRACELET_DETAIL_LOCAL backend& start_backend() noexcept;

using backend_getter = backend& (*)() noexcept;

struct runtime_site;

/// The functions of record/door.hpp for sites that are made at run time.
struct site_calls {
  runtime_site* (*find_site)(backend& running, site_view const& key) noexcept;
  runtime_site* (*find_name_at)(backend& running, char const* address) noexcept;
  void (*count_drop)(backend& running) noexcept;
};

/// What TRACELET_DEFINE gives the other modules of its trace.
struct exported_trace {
  backend_getter engine;
  std::uint32_t* gate;
  thread_block* (*block)() noexcept;
  site_calls sites;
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

/// The dynamic linker picks one copy of these for the process. `owner` then leads to the backend of
/// the module whose copy it picked. All are constant-initialized: nothing runs at start-up.
template <class Key>
struct TRACELET_DETAIL_SHARED trace_state {
  static inline constinit std::uint32_t gate = unopened_gate;
  static inline constinit thread_local thread_locals thread{};
  static inline constinit backend_getter owner = &find_backend<Key>;
};

/// How recording code reaches a trace. Windows merges no data between DLLs, so there a declared
/// tracer asks the module that defines it.
template <class Key>
struct trace_access {
  using key = Key;

  static constexpr bool is_remote = !TRACELET_DETAIL_MERGES_DATA && declared<Key>;

  TRACELET_DETAIL_INLINE static backend& engine() noexcept {
    if constexpr (is_remote) {
      return find_backend<Key>();
    } else {
      return trace_state<Key>::owner();
    }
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
      return trace_state<Key>::thread.fast;
    }
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
