#pragma once

#include <tracelet/decode/decoder.hpp>
#include <tracelet/record/services.hpp>
#include <tracelet/runtime/files/file_namer.hpp>
#include <tracelet/runtime/inside_tracer.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The bytes that an engine has for its exporter.
inline constexpr std::size_t exporter_size_limit = 2048;

/// The exporter's neighbours in its engine.
struct engine_parts {
  blueprint const* plan;
  trace_buffer* buffer;
  steering* settings;
  file_namer* files;

  /// It starts behind `taken`, which is consumed.
  TRACELET_DETAIL_INLINE void start_next_file(snapshot& taken,
                                              bool keeps_open = false) const noexcept {
    buffer->cut_behind(taken, keeps_open);
    settings->renew_tensor_budget();
  }
};

/// The engine's part that gets events from the trace buffer to the outputs: on demand, by the
/// schedule, and at the end. This one writes snapshots, and serves the storages that hold their
/// events until then. The others in this folder override what they do differently.
class exporter {
 public:
  explicit exporter(engine_parts const& parts) noexcept : parts_(parts) {}

  bool has_started() const noexcept { return platform::load_acquire(has_started_); }

  /// Before the first event, and a forked child's first. True if events will outlive the process.
  TRACELET_DETAIL_COLD bool start() noexcept {
    platform::lock const held(mutex_);
    if (has_started_) return is_crash_proof_;
    storage_plan const& plan = parts_.plan->storage.plan;
    if (plan.full_chunks != fate::written && !plan.has_log && !parts_.plan->ignores_environment &&
        !platform::setting("TRACELET_ROTATE").empty()) {
      say({TRACELET_DETAIL_TEXT("TRACELET_ROTATE is ignored: it needs a journal or a stream")});
    }
    parts_.buffer->start_clock();
    parts_.files->fix_folder();
    on_first_event();
    platform::store_release(has_started_, true);
    return is_crash_proof_;
  }

  TRACELET_DETAIL_COLD checked_status write(write_request const& request) noexcept {
    path_list finished;
    checked_status result;
    {
      inside_tracer const inside(*parts_.plan);
      if (inside.is_reentered()) return status_of(EDEADLK);
      platform::lock const held(mutex_);
      result = write_locked(request, finished);
    }
    parts_.files->announce(request, result, finished);
    return result;
  }

  /// For a write with no caller to return a failure to. `write` has put it on stderr.
  TRACELET_DETAIL_COLD void write_or_say(write_reason why) noexcept {
    static_cast<void>(write({why}));
  }

  /// The phase changes under this lock, so that a stream's thread never sees a window's events in
  /// the phase after it. Returns the step's number.
  TRACELET_DETAIL_COLD std::int64_t step_schedule() noexcept {
    path_list finished;
    checked_status result;
    steering::step_taken step{};
    {
      inside_tracer const inside(*parts_.plan);
      platform::lock const held(mutex_);
      step = parts_.settings->step();
      if ((step.ends_window || step.ends_warmup) && !parts_.settings->is_closed()) {
        result = write_locked({step.ends_window ? write_reason::window : write_reason::discard},
                              finished);
      }
    }
    parts_.files->announce({write_reason::window}, result, finished);
    return step.number;
  }

  /// Another thread may be in `shutdown`, and the process must not end under it.
  TRACELET_DETAIL_INLINE void at_exit() noexcept {
    platform::lock const held(mutex_);
    on_exit(has_finished_);
    parts_.files->leave();
  }

  /// In a forked child, after the trace buffer has left its parent.
  void restart() noexcept {
    has_started_ = has_finished_ = warned_of_drops_ = is_crash_proof_ = false;
    mutex_.reset();
  }

  // The engine calls these with no lock held: the first four inside the tracer, the others outside.

  virtual void on_refill(bool /*should_drain*/) noexcept {}
  /// For a thread that waits for room.
  virtual void drain_now() noexcept {}
  virtual void before_reserve() noexcept {}
  /// Recording has stopped for good.
  virtual void on_close() noexcept {}
  /// `set_output` has changed where files go.
  virtual void on_new_output() noexcept {}
  virtual void read_totals(add_totals /*add*/, void* /*rows*/, bool /*reset*/) {}

  // And these with all but the exporter's lock held.

  virtual void before_fork() noexcept {}
  virtual void in_parent() noexcept {}
  /// In a forked child. False if it has no memory of its own to record in.
  virtual bool leave_parent() noexcept { return true; }

 protected:
  ~exporter() = default;

  // The rest runs under `mutex_`.

  virtual void on_first_event() noexcept {}
  /// The final trace is safe, or there was none to write.
  virtual void on_finished() noexcept {}
  /// The program exits, or the module is unloaded.
  virtual void on_exit(bool /*has_finished*/) noexcept {}
  /// The file has only the newest of a journal's events.
  virtual void on_partial(write_request const& /*request*/, status const& /*written*/) noexcept {}

  TRACELET_DETAIL_COLD virtual checked_status write_trace(write_request const& request,
                                                          path_list& finished) {
    scratch memory(parts_.buffer->scratch_area());
    open_outputs outputs(memory);
    watched_sink sink(request.sink);
    if (request.sink != nullptr) {
      output_spec const* const first = parts_.files->first_file_output();
      if (first == nullptr) return status_of(ENOTSUP);
      outputs.add(*first, &sink);
    } else if (request.writes()) {
      parts_.files->open(outputs, request);
    }
    // With only `on_demand` outputs, a window waits in memory for a dump.
    if (request.why == write_reason::window && outputs.entries().empty()) return {};

    snapshot taken(memory);
    // No viewer opens more. But what a window leaves out would be gone, and other outputs want all.
    if (!request.forgets_events() && outputs.entries().size() == 1 &&
        outputs.entries()[0].spec->is_json)
      taken.log_limit = memory_limit;
    parts_.buffer->take(taken, true);
    checked_status result;
    if (request.writes()) {
      bool const is_partial = taken.first_logged != 0;
      field const notes[] = {dump_detail, partial_detail};
      taken.notes = {notes + (request.why == write_reason::dump ? 0 : 1),
                     notes + (is_partial ? 2 : 1)};
      if (outputs.is_usable()) warn_of_drops(decode_snapshot(taken, memory, outputs));
      if (sink.failed) return status_of(EIO);
      result = parts_.files->commit(outputs, request, finished);
      if (result && is_partial) on_partial(request, result);
    }
    if (result && request.forgets_events()) {
      bool const keeps_open = request.why == write_reason::clear;
      parts_.buffer->consume(taken, keeps_open);
      parts_.start_next_file(taken, keeps_open);
    }
    return result;
  }

  TRACELET_DETAIL_INLINE void warn_of_drops(std::uint64_t dropped) noexcept {
    if (dropped == 0 || std::exchange(warned_of_drops_, true)) return;
    say({TRACELET_DETAIL_TEXT("events dropped: "), decimal(dropped),
         TRACELET_DETAIL_TEXT("; if the storage was full, give it more bytes, or filter")});
  }

  engine_parts const parts_;
  platform::mutex mutex_;  // held for a whole write
  bool is_crash_proof_ = false;

 private:
  TRACELET_DETAIL_COLD checked_status write_locked(write_request const& request,
                                                   path_list& finished) noexcept {
    bool const is_dump = request.why == write_reason::dump;
    // A run that never recorded writes no file, unless it is asked for one.
    bool const has_trace = is_dump || (has_started_ && !has_finished_);
    if (has_trace) parts_.buffer->start_clock();
    checked_status result =
        has_trace ? attempt([&] { return call_write_trace(request, finished); }) : checked_status();
    parts_.buffer->let_go();
    if (result && !is_dump && request.why != write_reason::clear && parts_.settings->is_closed()) {
      has_finished_ = true;
      on_finished();
    }
    return result;
  }

  // From a lambda, GCC would work on every exporter's override: see TRACELET_DETAIL_LIGHT.
  TRACELET_DETAIL_COLD checked_status call_write_trace(write_request const& request,
                                                       path_list& finished) {
    return write_trace(request, finished);
  }

  bool has_started_ = false, has_finished_ = false, warned_of_drops_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
