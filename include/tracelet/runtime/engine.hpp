#pragma once

#include <tracelet/runtime/filing_engine.hpp>
#include <tracelet/store/decoder.hpp>
#include <tracelet/store/take_snapshot.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Adds when a trace is written: on demand, by the schedule, and at exit. As it stands it serves
/// the storages that keep their events until then.
class engine : public filing_engine {
 public:
  explicit engine(setup const& how) noexcept : filing_engine(how) {}

  TRACELET_DETAIL_COLD status reserve(std::size_t bytes) noexcept override {
    steering const held(*this);
    return status(held.is_reentered() ? EDEADLK : store_.prefault(bytes) ? 0 : ENOMEM);
  }

  TRACELET_DETAIL_COLD status dump(std::string_view path) noexcept final {
    return write({write_reason::dump, path});
  }
  TRACELET_DETAIL_COLD status dump(byte_sink& sink) noexcept final {
    return write({write_reason::dump, {}, &sink});
  }
  TRACELET_DETAIL_COLD void discard() noexcept final { write({write_reason::discard}); }

  TRACELET_DETAIL_COLD std::int64_t step() noexcept final {
    std::int64_t number = -1;
    {
      // Without a schedule a step does not wait for a write.
      steering const held(*this);
      if (held.is_reentered()) return -1;
      if (!switchboard_.is_scheduled()) number = switchboard_.next_step();
    }
    if (number < 0) number = step_schedule();
    return switchboard_.is_open() ? number : -1;
  }

  TRACELET_DETAIL_COLD status shutdown() noexcept final {
    bool in_window = true;
    {
      steering const held(*this);
      if (held.is_reentered()) return status(EDEADLK);
      switchboard_.close();
      in_window = switchboard_.phase() == schedule::phase::active;
      if (!std::exchange(closed_, true) && switchboard_.is_before_first_window()) {
        say({TRACELET_DETAIL_TEXT(
            "nothing was written: the program ended before the schedule's first active step")});
      }
    }
    on_close();
    return write({in_window ? write_reason::final : write_reason::discard});
  }

  /// A `shutdown` that failed has said so, and is not tried again.
  TRACELET_DETAIL_COLD void at_exit() noexcept {
    if (setup_.locals().busy) return;
    if (!is_closed()) shutdown();
    // Another thread may be in `shutdown`, and the process must not end under it.
    platform::lock const wait(writing_);
  }

  /// For what must not happen while a thread is registered.
  platform::mutex& store_mutex() noexcept { return store_.mutex; }

  // A fork waits for the store's lock, but not for a write: the child just forgets that.
  TRACELET_DETAIL_COLD virtual void before_fork() noexcept {
    store_.mutex.lock();
    // The host's own fork handlers run before the lock is free again, and may be traced.
    forking_thread_ = setup_.locals();
    setup_.locals() = {.own = forking_thread_.own, .busy = true};
  }
  TRACELET_DETAIL_COLD void after_fork() noexcept {
    setup_.locals() = forking_thread_;
    store_.mutex.unlock();
  }
  TRACELET_DETAIL_COLD virtual void after_fork_in_child() noexcept {
    thread_block* const own = setup_.locals().own;
    store_.keep_only(own, platform::thread_id());
    store_.entries.root().pid = platform::process_id();
    store_.entries.root().cut_ticks = timing_.clock.now() | ticks_present;
    inherits_spans_ = own != nullptr && own->last != nullptr;
    started_ = finished_ = warned_of_drops_ = false;
    dropped_before_ = 0;
    leave_parents_files();
    switchboard_.renew_tensor_budget();
    writing_.reset();
    after_fork();
  }

 protected:
  ~engine() = default;

  /// Recording has stopped for good. No lock is held.
  virtual void on_close() noexcept {}
  /// The final trace is safe, or there was none to write. `writing_` is held.
  virtual void on_finished() noexcept {}

  /// `writing_` is held.
  TRACELET_DETAIL_COLD virtual status write_trace(write_request const& request,
                                                  path_list& finished) {
    scratch memory(setup_.scratch_area);
    snapshot taken(memory);
    take(taken, true);
    status result;
    if (request.why != write_reason::discard) {
      open_outputs outputs(memory);
      watched_sink sink(request.sink);
      if (request.sink == nullptr) {
        open(outputs, request);
      } else if (output_spec const* const first = first_file_output()) {
        outputs.add(*first, &sink);
      } else {
        return status(ENOTSUP);
      }
      // With only `on_demand` outputs, a window waits in memory for a dump.
      if (request.why == write_reason::window && outputs.entries().empty()) return {};
      if (outputs.is_usable()) warn_of_drops(decode_snapshot(taken, memory, outputs));
      result = sink.failed ? status(EIO) : commit(outputs, request, finished);
    }
    if (result && (request.why == write_reason::window || request.why == write_reason::discard)) {
      consume(store_, taken);
      start_afresh(taken);
    }
    return result;
  }

  TRACELET_DETAIL_COLD status write(write_request const& request) noexcept {
    path_list finished;
    status result;
    {
      inside_tracer const inside(setup_);
      if (inside.is_reentered()) return status(EDEADLK);
      platform::lock const held(writing_);
      result = write_locked(request, finished);
    }
    announce(request, result, finished);
    return result;
  }

  TRACELET_DETAIL_COLD void take(snapshot& into, bool with_slots) noexcept {
    {
      platform::lock const held(store_.mutex);
      timing_.calibrate(store_.entries.root());
    }
    take_snapshot(store_, timing_.clock.now, with_slots, into);
    into.totals.dropped -= dropped_before_;
  }

  /// The next file starts behind `taken`, which has been consumed.
  void start_afresh(snapshot const& taken) noexcept {
    dropped_before_ += taken.totals.dropped;
    platform::store_relaxed(store_.entries.root().cut_ticks, taken.first_ticks | ticks_present);
    switchboard_.renew_tensor_budget();
  }

  TRACELET_DETAIL_COLD void warn_of_drops(std::uint64_t dropped) noexcept {
    if (dropped == 0 || std::exchange(warned_of_drops_, true)) return;
    say({TRACELET_DETAIL_TEXT("events dropped: "), decimal(dropped),
         TRACELET_DETAIL_TEXT("; if the storage was full, give it more bytes, or filter")});
  }

  bool is_closed() noexcept {
    platform::lock const held(store_.mutex);
    return closed_;
  }

 private:
  TRACELET_DETAIL_COLD status write_locked(write_request const& request,
                                           path_list& finished) noexcept {
    status result;
    // A run that never recorded writes no file, unless it is asked for one.
    if (request.why == write_reason::dump || ((started_ || inherits_spans_) && !finished_)) {
      start_clock();
      result = attempt([&] { return write_trace(request, finished); });
    }
    if (result && request.why != write_reason::dump && is_closed()) {
      finished_ = true;
      on_finished();
    }
    return result;
  }

  // The phase changes under `writing_`, so that a stream's thread never sees a window's events in
  // the phase after it.
  TRACELET_DETAIL_COLD std::int64_t step_schedule() noexcept {
    path_list finished;
    status result;
    std::int64_t number = 0;
    {
      inside_tracer const inside(setup_);
      platform::lock const held(writing_);
      store_.mutex.lock();
      bool const ends_window = switchboard_.ends_window();
      bool const was_warmup = switchboard_.phase() == schedule::phase::warmup;
      number = switchboard_.next_step();
      bool const ends_warmup = was_warmup && switchboard_.phase() == schedule::phase::active;
      bool const writes = (ends_window || ends_warmup) && !closed_;
      switchboard_.publish();
      store_.mutex.unlock();
      if (writes)
        result =
            write_locked({ends_window ? write_reason::window : write_reason::discard}, finished);
    }
    announce({write_reason::window}, result, finished);
    return number;
  }

  thread_locals forking_thread_;  // under the store's lock

  // Under `writing_`.
  std::uint64_t dropped_before_ = 0;
  bool inherits_spans_ = false, finished_ = false, warned_of_drops_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
