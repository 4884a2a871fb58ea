#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/base/status.hpp>
#include <tracelet/record/asking/gate.hpp>
#include <tracelet/record/layout.hpp>
#include <tracelet/record/values.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

class byte_sink;

namespace detail {

/// All that a site ever changes.
struct site_words {
  std::uint32_t head = 0;            // until the first hit; then its records' head
  std::uint32_t verdict = unjudged;  // `judge_and_claim` lets it pass only once `head` is set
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

/// What every tracer does out of line; `services` has the rest. `engine` implements it.
class backend {
 public:
  // For the recorder.

  /// Registers the thread and the site, and takes a new chunk, as needed.
  virtual claimed claim(site_ref site, std::size_t size) noexcept = 0;
  virtual claimed judge_and_claim(site_ref site, std::size_t size) noexcept = 0;
  /// Ends the span that began in `origin`, where inline code cannot.
  virtual void end_slowly(thread_block& origin, record begin) noexcept = 0;
  virtual bool is_own(thread_block const* block) noexcept = 0;

  // For the run-time filter. A site keeps its verdict until the gate changes.

  virtual bool judge(std::uint32_t& verdict, std::string_view name,
                     std::string_view category) noexcept = 0;
  /// For a run-time name. It renews those of the words that are out of date. `id` may be null.
  virtual bool judge(verdicts& known, std::string_view name, std::string_view category,
                     std::int64_t const* id) noexcept = 0;

  // What a signal may ask for too.
  /// To `sink`, or if that is null to `path`, or if that is empty to the output's next file.
  virtual checked_status dump(std::string_view path, byte_sink* sink) noexcept = 0;
  virtual checked_status shutdown() noexcept = 0;
  virtual checked_status handle_signals() noexcept = 0;

  // For the hooks of the module that owns the trace.

  virtual void end_thread(void* value) noexcept = 0;
  virtual void at_exit() noexcept = 0;
  virtual void before_fork() noexcept = 0;
  virtual void after_fork(bool in_child) noexcept = 0;

  /// The step that is under way, and the last that the trace has a mark of.
  std::uint32_t present_step = 0, marked_step = 0;

 protected:
  ~backend() = default;  // it lasts as long as any thread might record
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
