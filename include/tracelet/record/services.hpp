#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/event/field.hpp>
#include <tracelet/record/backend.hpp>

namespace tracelet {
inline namespace TRACELET_READING_ABI {
struct span_totals;
}  // namespace TRACELET_READING_ABI

inline namespace TRACELET_ABI {

/// How much of a tensor is recorded. Each includes the one before.
enum class tensor_detail { shape, statistics, data };

namespace detail {

inline constexpr std::uint64_t default_tensor_budget = 64 * 1024 * 1024;

struct hook_entry;
struct runtime_site;

/// What `on_file` was given. One that is replaced may still be running, so none is ever freed.
class file_callback {
 public:
  virtual void call(std::string_view path) = 0;

  file_callback* older = nullptr;

 protected:
  ~file_callback() = default;
};

struct flush_call {
  void (*function)(void* context) noexcept;
  void* context;
};

/// A span that is delivered after it ran.
struct late_span {
  std::uint64_t ticks;
  double begin_ns;  // from those
  std::string_view name, category;
  std::int64_t const* id;  // may be null
};

/// Adds a row to a list of the caller's.
using add_totals = void (*)(void* rows, span_totals const& row);

/// What a tracer does out of line only on request, so that a file which makes no such request need
/// not compile it. `engine_services` implements it, for any backend `of`.
class services {
 public:
  // For the recorder.
  /// Null if there is no memory; the claim of `size` bytes is then undone.
  virtual async_slot* open_async(backend& of, claimed space, std::size_t size) const noexcept = 0;
  virtual void end_async(backend& of, async_slot* slot) const noexcept = 0;
  /// The site with this description, which is made if it is new. Null, and counted, if there is no
  /// room for it.
  virtual runtime_site* find_site(backend& of, site_view const& key) const noexcept = 0;
  /// The interned name whose own text starts at `address`, or null.
  virtual runtime_site* find_name_at(backend& of, char const* address) const noexcept = 0;
  virtual void count_drops(backend& of, std::uint64_t count) const noexcept = 0;
  virtual bool was_ever_on(backend& of) const noexcept = 0;
  /// Whether the patterns take it, and recording was on then. If its file has been written, it is
  /// counted as dropped.
  virtual bool judge_late(backend& of, late_span const& span) const noexcept = 0;
  /// Null if there is no memory, which is said.
  virtual hook_entry* add_hook(backend& of, flush_call call) const noexcept = 0;
  virtual void say_hook_failure(backend& of, status const& failure) const noexcept = 0;
  virtual void remove_hook(backend& of, hook_entry* hook) const noexcept = 0;
  /// Takes a reading of the policy's clock, and returns one of the clock that records use, which is
  /// not always the same. A trace that has not begun starts at the tracer's first use, since a
  /// device may have been at work from then on.
  virtual std::uint64_t pair_clock(backend& of, std::uint64_t ticks) const noexcept = 0;
  /// This thread's id in the trace, or 0. It registers the thread.
  virtual std::uint32_t thread_id(backend& of) const noexcept = 0;
  virtual tensor_detail tensor_setting(backend& of) const noexcept = 0;
  /// Takes `size` bytes from the budget and returns an id for them, or 0.
  virtual std::uint64_t admit_tensor(backend& of, std::uint64_t size) const noexcept = 0;

  // For the hooks into runtimes.

  /// `watcher` is called now and after each change of the switch, under the lock of those.
  virtual void watch_switch(backend& of, void (*watcher)() noexcept) const noexcept = 0;
  /// Whether any thread of this process has recorded.
  virtual bool has_events(backend& of) const noexcept = 0;

  // The calls of `tracer`.
  virtual bool recording(backend& of) const noexcept = 0;
  virtual void set_switch(backend& of, bool on) const noexcept = 0;
  virtual checked_status set_filter(backend& of, std::string_view patterns) const noexcept = 0;
  virtual checked_status set_schedule(backend& of, std::string_view schedule) const noexcept = 0;
  /// The number of the step that begins, or a negative one if it is not recorded.
  virtual std::int64_t step(backend& of) const noexcept = 0;
  virtual void set_tensor_detail(backend& of, tensor_detail wanted,
                                 std::uint64_t budget) const noexcept = 0;
  virtual void name_thread(backend& of, std::string_view name) const noexcept = 0;
  /// False if no thread with that id has used the tracer.
  virtual bool name_other_thread(backend& of, std::uint32_t tid,
                                 std::string_view name) const noexcept = 0;
  virtual void set_metadata(backend& of, field const& fact) const noexcept = 0;
  virtual void set_output(backend& of, std::string_view pattern) const noexcept = 0;
  /// Names the files as a forked child's, with the pid, and marks them as a worker's.
  /// `parent_pid` is 0 if it is not known.
  virtual void name_files_as_child(backend& of, std::uint32_t parent_pid) const noexcept = 0;
  virtual void on_file(backend& of, file_callback* callback) const noexcept = 0;
  virtual checked_status reserve(backend& of, std::size_t bytes) const noexcept = 0;
  virtual void clear(backend& of) const noexcept = 0;
  /// For `storage::totals`.
  virtual void read_totals(backend& of, add_totals add, void* rows, bool reset) const = 0;

 protected:
  ~services() = default;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
