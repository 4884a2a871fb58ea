#pragma once

#include <new>
#include <tracelet/platform/memory.hpp>
#include <tracelet/record/factories.hpp>
#include <tracelet/storage/keep.hpp>

// From a storage policy to the plain data that the engine takes.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A `storage::basic`, or a type derived from one.
template <class Storage>
concept has_keep = requires {
  { Storage::plan } -> std::same_as<storage_plan const&>;
};

template <class Storage>
concept has_static_areas = requires(Storage memory) {
  memory.catalog_area();
  memory.scratch_area();
};

/// A bare memory keeps the oldest events.
template <class Storage>
struct storage_traits {
  using keep_type = storage::keep::oldest;
  static constexpr storage_plan plan{};
};
template <has_keep Storage>
struct storage_traits<Storage> {
  using keep_type = typename Storage::keep_type;
  static constexpr storage_plan plan = Storage::plan;
};

inline std::size_t chunks_held(thread_block const& block) noexcept {
  return block.first != nullptr
             ? static_cast<std::size_t>(block.last->index - block.first->index) + 1
             : 0;
}

/// The thread whose first chunk `keep` would overwrite first, or null if none is full.
template <overwrites Keep>
thread_block* choose_victim(Keep& keep, thread_block* threads, pool_state const& pool) noexcept {
  std::size_t held_by_dead = 0;
  for (thread_block const* block = threads; block != nullptr; block = block->next) {
    if (block->state == thread_state::dead) held_by_dead += chunks_held(*block);
  }
  thread_block* victim = nullptr;
  std::uint64_t lowest = 0;
  for (thread_block* block = threads; block != nullptr; block = block->next) {
    if (block->first == nullptr || block->first->sealed == 0) continue;
    bool const is_dead = block->state == thread_state::dead;
    storage::keep::full_chunk const first{block->first->sequence,
                                          is_dead ? held_by_dead : chunks_held(*block), is_dead};
    std::uint64_t const order = keep.overwrite_order(first, pool);
    if (victim == nullptr || order < lowest) {
      victim = block;
      lowest = order;
    }
  }
  return victim;
}

/// This module's memory and keep for a tracer.
template <class Policies>
class TRACELET_DETAIL_LOCAL storage_objects {
  using memory_type = typename Policies::storage;
  using keep_type = typename storage_traits<memory_type>::keep_type;
  static constexpr storage_plan plan = Policies::plan;

  static_assert(!plan.in_file || platform::can_map_files,
                "tracelet: storage::mapped needs 64-bit little-endian Linux. Elsewhere, use "
                "storage::ring or storage::streaming.");

  using exporter_type = std::conditional_t<
      plan.in_file, journal_exporter,
      std::conditional_t<plan.full_chunks == fate::written, stream_exporter,
                         std::conditional_t<plan.is_drained(), totals_exporter, exporter>>>;

 public:
  static consteval storage_spec describe() noexcept {
    storage_spec spec{};
    spec.plan = plan;
    spec.make = &make;
    spec.acquire = &acquire;
    spec.release = &release;
    spec.make_exporter = &factory::make_exporter<exporter_type>;
    if constexpr (requires { memory().prefault(std::size_t{}); }) spec.prefault = &prefault;
    if constexpr (plan.is_pool()) spec.open_pool = &factory::open_pool<chunk_pool>;
    if constexpr (overwrites<keep_type>) spec.choose_victim = &victim_among;
    if constexpr (drains<keep_type>) spec.should_drain = &should_drain;
    if constexpr (requires { keep().on_fork(); }) spec.on_fork = &on_fork;
    if constexpr (requires { keep().on_close(); }) spec.on_close = &on_close;
    return spec;
  }

 private:
  static memory_type& memory() noexcept {
    return *std::launder(reinterpret_cast<memory_type*>(memory_bytes));
  }
  static keep_type& keep() noexcept {
    return *std::launder(reinterpret_cast<keep_type*>(keep_bytes));
  }

  TRACELET_DETAIL_COLD static static_areas make() noexcept {
    new (memory_bytes) memory_type();
    new (keep_bytes) keep_type();
    if constexpr (has_static_areas<memory_type>) {
      return {memory().catalog_area(), memory().scratch_area()};
    } else {
      return {};
    }
  }

  TRACELET_DETAIL_COLD static std::span<std::byte> acquire(std::size_t size) noexcept {
    return memory().acquire(size);
  }
  TRACELET_DETAIL_COLD static void release(std::span<std::byte> chunk) noexcept {
    memory().release(chunk);
  }
  TRACELET_DETAIL_COLD static bool prefault(std::size_t size) noexcept {
    return memory().prefault(size);
  }
  static thread_block* victim_among(thread_block* threads, pool_state pool) noexcept {
    return choose_victim(keep(), threads, pool);
  }
  static bool should_drain(pool_state pool) noexcept { return keep().should_drain(pool); }
  static void on_fork() noexcept { keep().on_fork(); }
  static void on_close() noexcept { keep().on_close(); }

  // The objects are never destroyed, since threads may record during exit.
  alignas(memory_type) static inline std::byte memory_bytes[sizeof(memory_type)];
  alignas(keep_type) static inline std::byte keep_bytes[sizeof(keep_type)];
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
