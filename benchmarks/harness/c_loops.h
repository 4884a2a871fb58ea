#pragma once

#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

#ifdef __cplusplus
extern "C" {
#endif

/* Each records `count` spans from C, into the tracer of TRACELET_DEFINE_C. */
void constant_c_spans(int64_t count);
void named_c_spans(int64_t count);

#ifdef __cplusplus
}
#endif
