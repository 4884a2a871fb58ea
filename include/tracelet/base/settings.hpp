#pragma once

// The build settings. Define them on the command line, for the whole program.
//
//   TRACELET_DISABLE         every tracer is null
//   TRACELET_ZLIB            ".gz" paths are compressed; link with -lz
//   TRACELET_STRIP_MESSAGES  no check messages, diagnostic text or source paths in the binary
//   TRACELET_PORTABLE        only standard C++ is used, as on a system that we do not know

#define TRACELET_VERSION "0.3.0"

#ifdef TRACELET_DISABLE
#define TRACELET_DETAIL_DISABLED 1
#else
#define TRACELET_DETAIL_DISABLED 0
#endif

#ifdef TRACELET_ZLIB
#define TRACELET_DETAIL_ZLIB 1
#else
#define TRACELET_DETAIL_ZLIB 0
#endif

#ifdef TRACELET_PORTABLE
#define TRACELET_DETAIL_PORTABLE 1
#else
#define TRACELET_DETAIL_PORTABLE 0
#endif

// TRACELET_DETAIL_TEXT wraps all of our diagnostic text, and every source path.
#ifdef TRACELET_STRIP_MESSAGES
#define TRACELET_DETAIL_STRIPPED 1
#define TRACELET_DETAIL_TEXT(literal) ""
#else
#define TRACELET_DETAIL_STRIPPED 0
#define TRACELET_DETAIL_TEXT(literal) literal
#endif

// Every symbol carries the version and the settings in its inline namespace, so files that were
// built differently share no code.
#define TRACELET_DETAIL_PASTE_ABI(d, z, s, p) v0_3_##d##z##s##p
#define TRACELET_DETAIL_EXPAND_ABI(d, z, s, p) TRACELET_DETAIL_PASTE_ABI(d, z, s, p)
#define TRACELET_ABI                                                         \
  TRACELET_DETAIL_EXPAND_ABI(TRACELET_DETAIL_DISABLED, TRACELET_DETAIL_ZLIB, \
                             TRACELET_DETAIL_STRIPPED, TRACELET_DETAIL_PORTABLE)

// The namespace of the event stream and the reading library. No setting changes them, so a program
// links that library however either was built.
#define TRACELET_READING_ABI v0_3

// The namespace of a trace's variables. zlib changes no layout that modules share, so a Python
// extension joins the package's trace with or without it.
#define TRACELET_DETAIL_PASTE_STATE(s, p) state_v0_3_##s##p
#define TRACELET_DETAIL_EXPAND_STATE(s, p) TRACELET_DETAIL_PASTE_STATE(s, p)
#define TRACELET_DETAIL_STATE \
  TRACELET_DETAIL_EXPAND_STATE(TRACELET_DETAIL_STRIPPED, TRACELET_DETAIL_PORTABLE)
