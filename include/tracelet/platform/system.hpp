#pragma once

#include <tracelet/base/compiler.hpp>

// Which implementation the other headers of this folder choose. Every other system, and any system
// under TRACELET_PORTABLE, gets standard C++.
#if (defined(__linux__) || defined(__APPLE__)) && defined(__GNUC__) && !TRACELET_DETAIL_PORTABLE
#define TRACELET_DETAIL_POSIX 1
#else
#define TRACELET_DETAIL_POSIX 0
#endif

#if TRACELET_DETAIL_POSIX && defined(__linux__)
#define TRACELET_DETAIL_LINUX 1
#else
#define TRACELET_DETAIL_LINUX 0
#endif

#if TRACELET_DETAIL_LINUX && defined(__ANDROID__)
#define TRACELET_DETAIL_ANDROID 1
#else
#define TRACELET_DETAIL_ANDROID 0
#endif

// A journal stores pointers as they are, so its reader must know their size and order.
#if TRACELET_DETAIL_LINUX && defined(__LP64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define TRACELET_DETAIL_MAPS_FILES 1
#else
#define TRACELET_DETAIL_MAPS_FILES 0
#endif

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && defined(__GNUC__) && \
    !defined(__linux__)
#define TRACELET_DETAIL_CORTEX_M 1
#else
#define TRACELET_DETAIL_CORTEX_M 0
#endif

#define TRACELET_DETAIL_CANCELS_THREADS (TRACELET_DETAIL_POSIX && !TRACELET_DETAIL_ANDROID)

#if defined(_WIN32) && !TRACELET_DETAIL_PORTABLE
#define TRACELET_DETAIL_WINDOWS 1
#else
#define TRACELET_DETAIL_WINDOWS 0
#endif
