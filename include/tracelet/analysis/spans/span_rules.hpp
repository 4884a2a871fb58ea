#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tracelet/base/glob.hpp>
#include <tracelet/base/text.hpp>
#include <tracelet/event/event.hpp>
#include <tracelet/event/thread_key.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Whether an event is selected. Its category may be a list, such as "gpu,debug". With nothing
/// wanted, all are.
inline bool in_categories(std::string_view list, std::span<std::string const> wanted) {
  if (wanted.empty()) return true;
  for (;;) {
    std::size_t const comma = list.find(',');
    if (std::find(wanted.begin(), wanted.end(), trim(list.substr(0, comma))) != wanted.end()) {
      return true;
    }
    if (comma == std::string_view::npos) return false;
    list.remove_prefix(comma + 1);
  }
}

/// A name that merely looks like a glob, such as "[memory]", matches itself too.
inline bool matches_name(std::string_view glob, std::string_view name) noexcept {
  return glob == name || (is_valid_glob(glob) && matches_glob(glob, name));
}

/// As in a filter, a glob that starts with "-" excludes, and with no other all the rest pass.
inline bool in_names(std::string_view name, std::span<std::string const> globs) noexcept {
  bool has_inclusion = false, is_included = false;
  for (std::string_view const glob : globs) {
    if (!glob.starts_with('-')) {
      has_inclusion = true;
      is_included = is_included || matches_name(glob, name);
    } else if (matches_name(glob.substr(1), name)) {
      return false;
    }
  }
  return is_included || !has_inclusion;
}

/// Where a span's time passes. Times of two places are never added up.
enum class span_place : std::uint8_t {
  thread,
  async,
  device,
  nowhere,  // it only marks how long the profiler ran
};

/// The categories of PyTorch and ONNX Runtime. A program may well call its own work "kernel".
inline bool may_be_on_device(std::string_view category) noexcept {
  return category == "kernel" || category == "Kernel" || category == "Memcpy" ||
         category == "Memset" || category == "cuda_sync";
}

/// PyTorch draws these on a device's streams, but they are no work, and so have no self time.
inline bool is_device_mark(std::string_view category) noexcept {
  return category == "gpu_user_annotation" || category == "cuda_sync";
}

inline constexpr std::string_view clamped_note =
    "track spans that were moved to the start of the trace, or ended before they began";

/// What only a device's spans have.
inline constexpr std::string_view device_keys[] = {"stream", "grid_x"};

/// As far as the span itself tells. So does the label of its process.
inline span_place place_of(event const& e) noexcept {
  if (e.kind == event_kind::async_span) return span_place::async;
  if (e.category == "Trace" && e.name.starts_with("PyTorch Profiler (")) return span_place::nowhere;
  bool const is_on_device = is_track(e.tid) || e.category == "gpu_user_annotation" ||
                            e.category == "gpu_memcpy" || e.category == "gpu_memset" ||
                            (may_be_on_device(e.category) && (e.find(device_keys[0]) != nullptr ||
                                                              e.find(device_keys[1]) != nullptr));
  return is_on_device ? span_place::device : span_place::thread;
}

/// From `tracelet record --sample`: the times when a thread did not run. An idle thread's would
/// lead every table, so they count only if they are asked for.
inline constexpr std::string_view off_cpu_category = "off_cpu";

/// PyTorch's calls into CUDA or ROCm, which are never the own time of the operator that made them.
inline bool is_launch(std::string_view category) noexcept {
  return category == "cuda_runtime" || category == "cuda_driver";
}

inline constexpr std::string_view clang_total_keys[] = {"count", "avg ms"};

/// Clang's -ftime-trace ends with a made-up span for each name's total.
inline bool is_clang_total(event const& e) noexcept {
  return e.name.starts_with("Total ") && e.find(clang_total_keys[0]) != nullptr &&
         e.find(clang_total_keys[1]) != nullptr;
}

/// "ProfilerStep#7" becomes "ProfilerStep*", as in PyTorch's own tables.
inline std::string fold_step(std::string_view name) {
  std::size_t const mark = name.find_last_not_of("0123456789");
  bool const numbered = mark != std::string_view::npos && name[mark] == '#' && !name.ends_with('#');
  return numbered ? join({name.substr(0, mark), "*"}) : std::string(name);
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
