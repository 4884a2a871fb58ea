#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* These make every call once, and return how many of the arguments were evaluated. */
int calls_from_c(void);     /* NOLINT(modernize-redundant-void-arg) */
int calls_from_cxx11(void); /* NOLINT(modernize-redundant-void-arg) */

#ifdef __cplusplus
}
#endif
