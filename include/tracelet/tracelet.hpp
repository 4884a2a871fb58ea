// Everything that a traced program needs. The manual is in docs/.
//
// There is no include guard, so that TRACELET_IMPLEMENT also works in a file that has had this
// header before, as from a precompiled one.

#include <tracelet/base/language.hpp>
// The rest needs C++20.
#include <tracelet/c_api/define_c.hpp>
#include <tracelet/check.hpp>
#include <tracelet/output/file_name.hpp>
#include <tracelet/recording.hpp>
#include <tracelet/utilities/totals_rows.hpp>

// A Cortex-M has only `storage::image`, which needs no engine.
#if !defined(TRACELET_DISABLE) && !TRACELET_DETAIL_CORTEX_M && \
    (defined(TRACELET_IMPLEMENT) || !defined(TRACELET_DECLARATIONS_ONLY))
#include <tracelet/runtime/factories.hpp>
#ifdef TRACELET_IMPLEMENT
#include <tracelet/runtime/implement.hpp>
#endif
#endif
