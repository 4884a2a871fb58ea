#pragma once

#if !defined(__cplusplus) || \
    (__cplusplus <= 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG > 201703L))
// Unlike #error, this ends the compilation before the program's own errors follow.
// clang-format off
#include <this tracelet header needs C++20; in C and in older C++, include tracelet/tracelet.h instead>
// clang-format on
#endif
