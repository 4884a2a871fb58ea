#pragma once

#include <tracelet/record/check/failure.hpp>
#include <tracelet/runtime/factories.hpp>

// For TRACELET_IMPLEMENT: every part that a blueprint can name. Each is a symbol of its own, so a
// linker that collects unused sections drops those that no tracer names.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

#define TRACELET_DETAIL_PART template TRACELET_DETAIL_SHARED_INSTANCE

TRACELET_DETAIL_PART backend& factory::open_backend<engine>(blueprint const&) noexcept;
TRACELET_DETAIL_PART services const& factory::open_services<engine_services>() noexcept;
TRACELET_DETAIL_PART pool_rules const& factory::open_pool<chunk_pool>() noexcept;
TRACELET_DETAIL_PART exporter* factory::make_exporter<exporter>(void*,
                                                                engine_parts const&) noexcept;
#if TRACELET_DETAIL_MAPS_FILES
TRACELET_DETAIL_PART exporter* factory::make_exporter<journal_exporter>(
    void*, engine_parts const&) noexcept;
#endif
TRACELET_DETAIL_PART exporter* factory::make_exporter<stream_exporter>(
    void*, engine_parts const&) noexcept;
TRACELET_DETAIL_PART exporter* factory::make_exporter<totals_exporter>(
    void*, engine_parts const&) noexcept;

TRACELET_DETAIL_PART event_sink* factory::make_writer<binary_writer>(byte_sink*, scratch&);
TRACELET_DETAIL_PART event_sink* factory::make_writer<json_writer>(byte_sink*, scratch&);
TRACELET_DETAIL_PART event_sink* factory::make_writer<perfetto_writer>(byte_sink*, scratch&);
TRACELET_DETAIL_PART event_sink* factory::make_writer<summary_writer>(byte_sink*, scratch&);
TRACELET_DETAIL_PART event_sink* factory::make_adaptor<long_spans>(event_sink*, std::int64_t,
                                                                   scratch&);

TRACELET_DETAIL_PART void factory::fail_check<false>(check_report const&);
#if TRACELET_DETAIL_EXCEPTIONS
TRACELET_DETAIL_PART void factory::fail_check<true>(check_report const&);
#endif

#undef TRACELET_DETAIL_PART

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
