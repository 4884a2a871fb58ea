#pragma once

#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

#ifdef __cplusplus
extern "C" {
#endif

/* Each records `count` spans from C, into the tracer of TRACELET_DEFINE_C. */
void constant_c_spans(int64_t count);
void named_c_spans(int64_t count);
void copied_c_operators(int64_t count);
void interned_c_operators(int64_t count);
void c_operators_with_argument(int64_t count);

#ifdef __cplusplus
}
#endif
