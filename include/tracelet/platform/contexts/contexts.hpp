#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_CORTEX_M
#include <tracelet/platform/contexts/cortex_m.hpp>
#else
#include <tracelet/platform/contexts/hosted.hpp>
#endif
