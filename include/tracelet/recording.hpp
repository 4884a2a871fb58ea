#pragma once

// The macros, arguments, policies and checks. Nothing here includes <string> or <vector>.

#include <tracelet/clock/cortex_m.hpp>
#include <tracelet/clock/fast.hpp>
#include <tracelet/clock/manual.hpp>
#include <tracelet/clock/steady.hpp>
#include <tracelet/declare.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/filter/all.hpp>
#include <tracelet/filter/categories.hpp>
#include <tracelet/filter/logic.hpp>
#include <tracelet/filter/min_level.hpp>
#include <tracelet/filter/null.hpp>
#include <tracelet/filter/runtime.hpp>
#include <tracelet/macros.hpp>
#include <tracelet/output/adaptors.hpp>
#include <tracelet/output/binary.hpp>
#include <tracelet/output/json.hpp>
#include <tracelet/output/null.hpp>
#include <tracelet/output/perfetto.hpp>
#include <tracelet/output/summary.hpp>
#include <tracelet/record/check/macro.hpp>
#include <tracelet/record/hana.hpp>
#include <tracelet/record/parts.hpp>
#include <tracelet/storage/fixed.hpp>
#include <tracelet/storage/growing.hpp>
#include <tracelet/storage/image.hpp>
#include <tracelet/storage/journal.hpp>
#include <tracelet/storage/mapped.hpp>
#include <tracelet/storage/null.hpp>
#include <tracelet/storage/ring.hpp>
#include <tracelet/storage/streaming.hpp>
#include <tracelet/storage/totals.hpp>
#include <tracelet/tracer.hpp>
#include <tracelet/utilities/flush_hook.hpp>
#include <tracelet/utilities/traced_mutex.hpp>

#ifndef TRACELET_DISABLE
#include <tracelet/blueprint/trace_owner.hpp>
#include <tracelet/utilities/measure.hpp>
#include <tracelet/utilities/usage.hpp>
#endif
