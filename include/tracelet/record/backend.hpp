#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/base/status.hpp>
#include <tracelet/event/field.hpp>
#include <tracelet/record/layout.hpp>
#include <tracelet/record/values.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

class byte_sink;
struct span_totals;

/// How much of a tensor is recorded. Each includes the one before.
enum class tensor_detail { shape, statistics, data };

namespace detail {

inline constexpr std::uint64_t default_tensor_budget = 64 * 1024 * 1024;

/// All that a site ever changes.
struct site_words {
  std::uint32_t head;     // 0 until the first hit; then its records' head
  std::uint32_t verdict;  // only for `judge_and_claim`, which lets it pass once `head` is set
};

/// A place in the source that records.
struct site_ref {
  site_words* words;
  char const* description;  // 4 bytes of size, and then as `site_entry` says
  char const* file;
};

/// Room in a thread's chunk, and the record that is to start there.
struct claimed {
  thread_block* block;  // null if there was no room
  record start;
};

/// What `on_file` was given. One that is replaced may still be running, so none is ever freed.
class file_callback {
 public:
  virtual void call(std::string_view path) = 0;

  file_callback* older = nullptr;

 protected:
  ~file_callback() = default;
};

/// Adds a row to a list of the caller's.
using add_totals = void (*)(void* rows, span_totals const& row);

/// All that a tracer does out of line. `engine` implements it.
class backend {
 public:
  // For the recorder.

  /// Registers the thread and the site, and takes a new chunk, as needed.
  virtual claimed claim(site_ref site, std::size_t size) noexcept = 0;
  virtual claimed judge_and_claim(site_ref site, std::size_t size) noexcept = 0;
  /// Ends a span when `block` is not the one that this thread uses inline.
  virtual void end_slowly(thread_block* block, record const* target) noexcept = 0;
  virtual bool is_own(thread_block const* block) noexcept = 0;
  /// Null if there is no memory; the claim of `size` bytes is then undone.
  virtual async_slot* open_async(claimed room, std::size_t size) noexcept = 0;
  virtual void end_async(async_slot* slot) noexcept = 0;

  /// The clock that records use, which is not always the policy's.
  virtual std::uint64_t now() noexcept = 0;

  // For the run-time filter. A site keeps its verdict until the gate changes.

  virtual bool judge(std::uint32_t& verdict, std::string_view name,
                     std::string_view category) noexcept = 0;
  virtual bool judge(std::uint32_t& verdict, label name, std::string_view category) noexcept = 0;

  // For tensors.

  virtual tensor_detail tensor_setting() noexcept = 0;
  /// Takes `size` bytes from the budget and returns an id for them, or 0.
  virtual std::uint64_t admit_tensor(std::uint64_t size) noexcept = 0;

  // The calls of `tracer`.

  virtual bool recording() noexcept = 0;
  virtual void set_switch(bool on) noexcept = 0;
  virtual checked_status set_filter(std::string_view patterns) noexcept = 0;
  virtual checked_status set_schedule(std::string_view schedule) noexcept = 0;
  /// The number of the step that begins, or a negative one if it is not recorded.
  virtual std::int64_t step() noexcept = 0;
  virtual void set_tensor_detail(tensor_detail wanted, std::uint64_t budget) noexcept = 0;
  virtual void name_thread(std::string_view name) noexcept = 0;
  virtual void set_metadata(field const& fact) noexcept = 0;
  virtual void set_output(std::string_view pattern) noexcept = 0;
  virtual void on_file(file_callback* callback) noexcept = 0;
  virtual checked_status reserve(std::size_t bytes) noexcept = 0;
  /// To `sink`, or if that is null to `path`, or if that is empty to the output's next file.
  virtual checked_status dump(std::string_view path, byte_sink* sink) noexcept = 0;
  virtual checked_status shutdown() noexcept = 0;
  /// Forgets all events so far.
  virtual void discard() noexcept = 0;
  /// For `storage::totals`.
  virtual void read_totals(add_totals add, void* rows, bool reset) = 0;

  // For the hooks of the module that owns the trace.

  virtual void end_thread(void* value) noexcept = 0;
  virtual void at_exit() noexcept = 0;
  virtual void before_fork() noexcept = 0;
  virtual void after_fork(bool in_child) noexcept = 0;

 protected:
  ~backend() = default;  // it lasts as long as any thread might record
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
