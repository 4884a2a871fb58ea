#pragma once

#include <tracelet/record/blueprint.hpp>
#include <tracelet/record/services.hpp>

// A file that uses the engine of another has it from any module of the program.
#if defined(TRACELET_DECLARATIONS_ONLY) || defined(TRACELET_IMPLEMENT)
#define TRACELET_DETAIL_FACTORY TRACELET_DETAIL_SHARED
#else
#define TRACELET_DETAIL_FACTORY
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

class chunk_pool;
class engine;
class engine_services;
class journal_exporter;
class long_spans;
class stream_exporter;
class totals_exporter;

/// The only way from recording code into runtime/. These are templates, so that a drop-in file
/// compiles just those that its tracers name; runtime/factories.hpp defines them, and
/// runtime/implement.hpp instantiates them all. The name is what a failed link shows.
// NOLINTNEXTLINE(readability-identifier-naming)
namespace define_TRACELET_IMPLEMENT_in_one_file_or_link_tracelet_compiled {

/// Makes the engine at its first use.
template <class Engine>
TRACELET_DETAIL_FACTORY TRACELET_DETAIL_COLD backend& open_backend(blueprint const& plan) noexcept;

template <class Services>
TRACELET_DETAIL_FACTORY services const& open_services() noexcept;

template <class Pool>
TRACELET_DETAIL_FACTORY pool_rules const& open_pool() noexcept;

template <class Exporter>
TRACELET_DETAIL_FACTORY TRACELET_DETAIL_COLD exporter* make_exporter(
    void* memory, engine_parts const& parts) noexcept;

/// These two return null if `memory` has no room.
template <class Writer>
TRACELET_DETAIL_FACTORY TRACELET_DETAIL_COLD event_sink* make_writer(byte_sink* out,
                                                                     scratch& memory);
/// Takes `writer` over.
template <class Adaptor>
TRACELET_DETAIL_FACTORY TRACELET_DETAIL_COLD event_sink* make_adaptor(event_sink* writer,
                                                                      std::int64_t ns,
                                                                      scratch& memory);

}  // namespace define_TRACELET_IMPLEMENT_in_one_file_or_link_tracelet_compiled

namespace factory = define_TRACELET_IMPLEMENT_in_one_file_or_link_tracelet_compiled;

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
