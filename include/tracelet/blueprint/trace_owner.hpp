#pragma once

#include <tracelet/blueprint/filter_spec.hpp>
#include <tracelet/blueprint/output_specs.hpp>
#include <tracelet/blueprint/storage_spec.hpp>
#include <tracelet/clock/fast.hpp>
#include <tracelet/clock/manual.hpp>
#include <tracelet/clock/steady.hpp>
#include <tracelet/platform/exit.hpp>
#include <tracelet/platform/fork.hpp>
#include <tracelet/record/trace_state.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The tag of the trace that `measure` makes of a tracer.
template <class Policies>
struct measuring {
  static constexpr std::uint64_t salt = type_hash<typename Policies::key>();
};
template <class Tag>
inline constexpr bool is_measuring = false;
template <class Policies>
inline constexpr bool is_measuring<measuring<Policies>> = true;

template <clock_policy Clock>
std::uint64_t read_whole() noexcept {
  return Clock::now();
}

template <clock_policy Clock>
constexpr clock_spec describe_clock() noexcept {
  clock_spec spec{&read_whole<Clock>, "custom", 0, false};
  if constexpr (requires { Clock::ticks_per_second; }) {
    spec.ticks_per_second = static_cast<double>(Clock::ticks_per_second);
  }
  if constexpr (std::is_same_v<Clock, clock::steady>) spec.name = "steady";
  if constexpr (std::is_same_v<Clock, clock::manual>) spec.name = "manual";
  if constexpr (std::is_same_v<Clock, clock::fast>) {
    spec.name = platform::counter_name;
    spec.is_counter = platform::has_counter;
    if (!platform::has_counter) spec.ticks_per_second = 1e9;
  }
  return spec;
}

/// What a module adds to the engine if it owns a trace, which is so for the one whose `trace_state`
/// the dynamic linker chose. The engine's memory and all hooks are that module's, and go when it is
/// unloaded. The engine's code may be any module's: the linker keeps that loaded for as long.
template <class Policies>
class TRACELET_DETAIL_LOCAL trace_owner {
 public:
  static backend& get() noexcept {
    if (platform::load_acquire(home.is_ready)) return *home.running;
    return open();
  }

 private:
  using state = trace_state<typename Policies::key>;

  // On some systems a hook allocates, which a storage with static areas must not.
  static constexpr bool watches_threads = !has_static_areas<typename Policies::storage>;

  // Not a constant, because a user's clock may learn its rate at run time.
  TRACELET_DETAIL_COLD static backend& open() noexcept {
    constexpr storage_spec storage = storage_objects<Policies>::describe();
    constexpr filter_spec filter = describe_filter<typename Policies::filter>();
    owner_spec const owner{&home,   &state::gate, &state::cache,
                           &locals, &add_hooks,   watches_threads ? &end_thread : nullptr};
    return factory::open_backend<engine>({storage, describe_clock<typename Policies::clock>(),
                                          output_specs<typename Policies::destinations>::all,
                                          other_formats<Policies>(), filter,
                                          is_measuring<typename Policies::tag>, owner});
  }

  static thread_locals& locals() noexcept { return state::thread; }

  TRACELET_DETAIL_COLD static void add_hooks() noexcept {
    platform::call_at_exit(exit_hook, &at_exit);
    platform::on_fork(&before_fork, &in_parent, &in_child);
  }

  TRACELET_DETAIL_COLD static void end_thread(void* value) { home.running->end_thread(value); }
  TRACELET_DETAIL_COLD static void at_exit() { home.running->at_exit(); }
  TRACELET_DETAIL_COLD static void before_fork() { home.running->before_fork(); }
  TRACELET_DETAIL_COLD static void in_parent() { home.running->after_fork(false); }
  TRACELET_DETAIL_COLD static void in_child() { home.running->after_fork(true); }

  static inline constinit engine_home home{};
  static inline constinit platform::exit_hook exit_hook{};
};

template <class Policies>
backend& start_backend() noexcept {
  return trace_owner<Policies>::get();
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
