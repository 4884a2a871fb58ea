#pragma once

#include <new>
#include <tracelet/clock/fast.hpp>
#include <tracelet/clock/manual.hpp>
#include <tracelet/clock/steady.hpp>
#include <tracelet/platform/exit.hpp>
#include <tracelet/platform/thread_end.hpp>
#include <tracelet/policy_set.hpp>
#include <tracelet/runtime/engine.hpp>
#include <tracelet/runtime/mapped_engine.hpp>
#include <tracelet/runtime/streaming_engine.hpp>
#include <tracelet/runtime/totals_engine.hpp>
#include <tracelet/runtime/writers.hpp>

// Builds a tracer's engine from its policies, at its first use.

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

template <class Storage>
concept has_static_areas = requires(Storage storage) {
  storage.catalog_area();
};

template <storage_policy Storage>
class supply_of final : public chunk_supply {
 public:
  // Not `= default`: see storage::fixed.
  supply_of() noexcept : storage() {}  // NOLINT(modernize-use-equals-default)

  std::span<std::byte> acquire(std::size_t size) noexcept override { return storage.acquire(size); }
  void release(std::span<std::byte> memory) noexcept override { storage.release(memory); }
  bool prefault([[maybe_unused]] std::size_t size) noexcept override {
    if constexpr (requires { storage.prefault(size); }) return storage.prefault(size);
    return true;
  }
  void restart([[maybe_unused]] std::byte* kept) noexcept override {
    if constexpr (plan.is_pool()) storage.restart(kept);
  }
  thread_block* victim_among([[maybe_unused]] thread_block* threads) noexcept override {
    if constexpr (plan.reused == reuse::when_oldest)
      return choose_victim(threads, plan.chunk_count);
    return nullptr;
  }

  Storage storage;

 private:
  static constexpr storage_plan plan = plan_of<Storage>();
};

template <clock_policy Clock>
clock_spec describe_clock() noexcept {
  constexpr char const* name = std::is_same_v<Clock, clock::fast>     ? platform::counter_name
                               : std::is_same_v<Clock, clock::steady> ? "steady"
                               : std::is_same_v<Clock, clock::manual> ? "manual"
                                                                      : "custom";
  auto const now = []() noexcept { return Clock::now(); };
  if constexpr (requires { Clock::ticks_per_second; }) {
    return {now, name, static_cast<double>(Clock::ticks_per_second)};
  } else {
    return {now, name, std::is_same_v<Clock, clock::fast> && !platform::has_counter ? 1e9 : 0};
  }
}

/// This module's engine for a tracer. Only the module that owns the trace ever makes one.
template <class Policies>
class TRACELET_DETAIL_LOCAL instance {
 public:
  static engine& get() noexcept {
    if (!platform::load_acquire(is_ready)) make_once();
    return *running;
  }

 private:
  static constexpr storage_plan plan = Policies::plan;
  static_assert(!plan.in_file || platform::can_map_files,
                "tracelet: storage::mapped needs 64-bit little-endian Linux. Elsewhere, use "
                "storage::ring or storage::streaming.");

  // On some systems a hook allocates, which a storage with static areas must not.
  static constexpr bool watches_threads = !has_static_areas<typename Policies::storage>;

  using state = trace_state<typename Policies::key>;
  using base = std::conditional_t<
      plan.in_file, mapped_engine,
      std::conditional_t<plan.reused == reuse::when_written, streaming_engine,
                         std::conditional_t<plan.is_drained(), totals_engine, engine>>>;
  struct whole final : base {
    using base::base;
  };

  /// Static memory whose object is never destroyed, since threads may record during exit.
  template <class T>
  static void* place_for() noexcept {
    alignas(T) static std::byte bytes[sizeof(T)];
    return bytes;
  }

  // Not a local static: a child forked while another thread makes the engine would wait for its
  // guard for ever. Here it sees that the maker is in another process, and starts again.
  TRACELET_DETAIL_COLD static void make_once() noexcept {
    int const host_errno = errno;
    std::uint32_t const self = platform::process_id();
    for (; !platform::load_acquire(is_ready); platform::yield()) {
      std::uint32_t seen = platform::load_relaxed(maker);
      if (seen == self || !platform::compare_exchange(maker, seen, self)) continue;
      state::thread.busy = true;
      make();
      state::thread.busy = false;
      platform::store_release(is_ready, true);
      break;
    }
    errno = host_errno;
  }

  TRACELET_DETAIL_COLD static void make() noexcept {
    using supply_type = supply_of<typename Policies::storage>;
    auto* const supply = new (place_for<supply_type>()) supply_type;
    setup how = describe(*supply);
    if constexpr (has_static_areas<typename Policies::storage>) {
      how.catalog_area = supply->storage.catalog_area();
      how.scratch_area = supply->storage.scratch_area();
    }
    if constexpr (plan.in_file) {
      std::span<std::byte> const area = make_mapped_area(plan);
      if (!area.empty()) {
        std::byte* const chunks = area.last(plan.chunk_count * plan.largest_chunk).data();
        how.catalog_area = {area.data() + sizeof(mapped_header), chunks};
        supply->storage.adopt(chunks);
      }
      running = new (place_for<whole>()) whole(how, area);
    } else {
      running = new (place_for<whole>()) whole(how);
    }
    if constexpr (watches_threads) thread_hook::open();
    platform::call_at_exit(exit_hook, &at_exit);
    platform::on_fork([] { running->before_fork(); }, [] { running->after_fork(); },
                      [] {
                        is_ready = true;
                        running->after_fork_in_child();
                      });
  }

  static setup describe(chunk_supply& supply) noexcept {
    setup how{};
    how.supply = &supply;
    how.plan = plan;
    how.clock = describe_clock<typename Policies::clock>();
    how.clock_is_inline = true;
    if constexpr (std::is_same_v<typename Policies::clock, clock::fast>) {
      how.clock_is_inline = platform::counter_is_reliable();
      if (!how.clock_is_inline) how.clock = describe_clock<clock::steady>();
    }
    how.outputs = output_specs<typename Policies::destinations>::all;
    how.is_switched = Policies::is_switched;
    how.starts_on = true;
    if constexpr (Policies::is_switched) {
      using runtime = switch_in_t<typename Policies::filter>;
      how.starts_on = runtime::starts_on;
      if constexpr (!std::is_void_v<typename runtime::regex_type>) {
        how.make_regex = &regex_model<typename runtime::regex_type>::make;
      }
    }
    how.ignores_environment = is_measuring<typename Policies::tag>;
    how.gate = &state::gate;
    how.locals = []() noexcept -> thread_locals& { return state::thread; };
    how.watch_thread = []() noexcept {
      if constexpr (watches_threads) thread_hook::arm(state::thread.own);
    };
    return how;
  }

  static void end_thread(void* block) { running->end_thread(*static_cast<thread_block*>(block)); }
  using thread_hook = platform::thread_end_hook<&end_thread>;

  static void at_exit() {
    running->at_exit();
    if constexpr (watches_threads) {
      if (state::thread.busy) return;
      platform::lock const held(running->store_mutex());
      thread_hook::close();
    }
  }

  static inline constinit engine* running = nullptr;
  static inline constinit bool is_ready = false;
  static inline constinit std::uint32_t maker = 0;  // a process id
  static inline constinit platform::exit_hook exit_hook{};
};

template <class Policies>
backend& start_backend() noexcept {
  return instance<Policies>::get();
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
