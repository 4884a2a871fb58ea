/* The types that C code and the C++ file with TRACELET_DEFINE_C share. */

#pragma once

#include <stddef.h> /* NOLINT(modernize-deprecated-headers) */
#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

/* For a Windows DLL, define this as its export or import attribute. */
#ifndef TRACELET_C_API
#if defined(__GNUC__) && !defined(_WIN32)
#define TRACELET_C_API __attribute__((visibility("default")))
#else
#define TRACELET_C_API
#endif
#endif

struct tracelet_detail_span {
  uint64_t token; /* 0 if nothing was recorded */
  uint64_t data;
};

struct tracelet_detail_context {
  uint64_t id; /* 0 stands for no span */
};

/* What a thread has used so far. */
struct tracelet_detail_reading {
  uint64_t cpu_ns; /* 0 if it is not known */
  uint64_t runqueue_ns;
  uint32_t faults, waits, preemptions;
  uint16_t has_counts, has_runqueue;
};

struct tracelet_detail_usage {
  struct tracelet_detail_span span;
  struct tracelet_detail_reading start;
};

/* A constant site. The first two members are those of `site_words`, and start as they do. */
struct tracelet_detail_site {
  uint32_t head;
  uint32_t verdict;
  char const* category;
  char const* name;
  char const* file;
  uint32_t line;
};
