#pragma once

#include <cerrno>
#include <new>
#include <tracelet/chunks/chunk_pool.hpp>
#include <tracelet/format/binary/writer.hpp>
#include <tracelet/format/json/writer.hpp>
#include <tracelet/format/long_spans.hpp>
#include <tracelet/format/perfetto/writer.hpp>
#include <tracelet/format/summary_writer.hpp>
#include <tracelet/record/factories.hpp>
#include <tracelet/runtime/engine_services.hpp>
#include <tracelet/runtime/export/journal_exporter.hpp>
#include <tracelet/runtime/export/stream_exporter.hpp>
#include <tracelet/runtime/export/totals_exporter.hpp>

// What record/factories.hpp declares.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

// Not a local static or `std::call_once`: a child forked while another thread makes the engine
// would wait for ever. Here it sees that the maker is in another process, and starts again.
template <class Engine>
backend& factory::open_backend(blueprint const& plan) noexcept {
  engine_home& home = *plan.owner.home;
  static_assert(sizeof(Engine) <= sizeof home.memory);
  int const host_errno = errno;
  std::uint32_t const self = platform::process_id();
  for (; !platform::load_acquire(home.is_ready); platform::yield()) {
    std::uint32_t seen = platform::load_relaxed(home.maker);
    if (seen == self || !platform::compare_exchange(home.maker, seen, self)) continue;
    plan.owner.locals().busy = true;
    auto* const made = new (home.memory) Engine(plan);
    home.running = made;
    plan.owner.add_hooks();
    made->read_settings();
    plan.owner.locals().busy = false;
    platform::store_release(home.is_ready, true);
    break;
  }
  errno = host_errno;
  return *home.running;
}

template <class Services>
services const& factory::open_services() noexcept {
  static constexpr Services only;
  return only;
}

template <class Pool>
pool_rules const& factory::open_pool() noexcept {
  static constexpr Pool only;
  return only;
}

template <class Exporter>
exporter* factory::make_exporter(void* memory, engine_parts const& parts) noexcept {
  static_assert(sizeof(Exporter) <= exporter_size_limit);
  return new (memory) Exporter(parts);
}

template <class Writer>
event_sink* factory::make_writer([[maybe_unused]] byte_sink* out, scratch& memory) {
  if constexpr (std::constructible_from<Writer, scratch&>) {
    return memory.make<Writer>(memory);
  } else {
    return memory.make<Writer>(*out, memory);
  }
}

template <class Adaptor>
event_sink* factory::make_adaptor(event_sink* writer, std::int64_t ns, scratch& memory) {
  event_sink* const adaptor =
      writer != nullptr ? memory.make<Adaptor>(*writer, ns, memory) : nullptr;
  if (adaptor == nullptr) memory.destroy(writer);
  return adaptor;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
