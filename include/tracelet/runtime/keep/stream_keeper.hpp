#pragma once

#include <tracelet/runtime/keep/drain.hpp>
#include <tracelet/runtime/keep/keeper.hpp>
#include <tracelet/runtime/keep/stream_copy.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// For `fate::written`: a background thread drains the chunks into files that stay open.
class stream_keeper final : public keeper {
 public:
  using keeper::keeper;

  void on_refill(bool should_drain) noexcept override {
    if (!platform::load_relaxed(worker_runs_)) start_worker();
    if (should_drain) worker_.wake();
  }

  /// Rather than wait for the background thread, this one does its work.
  void drain_now() noexcept override {
    platform::lock const held(mutex_);
    pass_on(false);
  }

  TRACELET_DETAIL_COLD void on_close() noexcept override {
    worker_.wake();
    platform::lock const held(joining_);
    worker_.join();
  }

  TRACELET_DETAIL_COLD void on_new_output() noexcept override {
    write_or_say(write_reason::window);
  }

  TRACELET_DETAIL_COLD bool leave_parent() noexcept override {
    if (stream_.get() != nullptr && stream_->outputs != nullptr) stream_->outputs->abandon();
    stream_.leave_parent();
    worker_.reset();
    joining_.reset();
    worker_runs_ = false;
    return true;
  }

 private:
  static constexpr std::uint64_t flush_interval_ns = 100'000'000;

  struct stream {
    explicit stream(trace_store& store) noexcept : events(store) {}

    drain events;
    open_outputs* outputs = nullptr;
    event_sink* sink = nullptr;  // null between files
    bool said_failure = false;
  };

  /// The first pass is made at once, so that a bad path is reported at the start of a long run.
  void on_first_event() noexcept override {
    pass_on(true);
    start_worker();  // a forked child may go on in its parent's chunk, with no refill for long
  }

  TRACELET_DETAIL_COLD void start_worker() noexcept {
    platform::lock const held(joining_);
    if (platform::load_relaxed(worker_runs_) || parts_.settings->is_closed()) return;
    worker_.join();
    platform::store_relaxed(worker_runs_, true);
    if (!worker_.start(&work, this)) {
      say({TRACELET_DETAIL_TEXT("cannot start the writer's thread")});
    }
  }

  static void* work(void* argument) noexcept {
    auto& self = *static_cast<stream_keeper*>(argument);
    inside_tracer const inside(*self.parts_.plan);
    std::uint64_t flushed_at = 0;
    for (bool is_last = false; !is_last;) {
      self.worker_.sleep(flush_interval_ns);
      if (self.parts_.settings->is_closed()) break;
      is_last = self.retire_worker_if_alone();
      bool const flushes = is_last || platform::steady_ns() - flushed_at >= flush_interval_ns;
      if (flushes) flushed_at = platform::steady_ns();
      platform::lock const held(self.mutex_);
      self.pass_on(flushes);
    }
    return nullptr;
  }

  /// The worker ends with the last thread that recorded, or it would keep alive a process whose
  /// main thread has left by pthread_exit. Under the store's lock, so that a new thread starts
  /// another.
  bool retire_worker_if_alone() noexcept {
    trace_store::locked const chunks = parts_.store->lock();
    bool const is_alone = chunks->state().threads == 0;
    if (is_alone) platform::store_relaxed(worker_runs_, false);
    return is_alone;
  }

  /// A file that fails is reported once, and the chunks are freed all the same.
  void pass_on(bool flushes) noexcept {
    checked_status const result = attempt([&] { return write_new_events(flushes); });
    if (result || stream_.get() == nullptr) return;
    if (!std::exchange(stream_->said_failure, true)) say_failure("", result);
    if (result.code() == ECANCELED && stream_->outputs != nullptr) {
      stream_->outputs->fail(result.code());
      send_to(nowhere_);
    }
  }

  checked_status write_new_events(bool flushes) {
    take(false);
    if (stream_->sink == nullptr) {
      // Between a schedule's cycles there is no trace, and events wait for the next.
      schedule::phase const phase = parts_.settings->phase();
      if (phase == schedule::phase::idle) return {};
      start_trace(phase == schedule::phase::active);
    }
    stream_->events.pass_on();
    if (!flushes || stream_->outputs == nullptr) return {};
    stream_->sink->flush(describe());
    for (open_outputs::entry const& e : stream_->outputs->entries()) {
      if (e.file != nullptr && e.file->failed()) return e.file->result();
    }
    return {};
  }

  void take(bool at_end) {
    if (stream_.get() == nullptr) stream_.make(*parts_.store);
    stream_->events.take(at_end);
  }

  trace_info describe() const noexcept { return stream_->events.taken.describe(); }

  void send_to(event_sink& sink) {
    stream_->sink = &sink;
    stream_->events.start(sink);
  }

  /// Starts the next files, or with `is_kept` false, a trace that goes nowhere.
  void start_trace(bool is_kept) {
    send_to(nowhere_);
    if (!is_kept) return;
    stream_->said_failure = false;
    stream_->outputs = new open_outputs(stream_->events.memory);
    parts_.files->open(*stream_->outputs, {write_reason::final});
    if (!stream_->outputs->is_usable()) return;
    send_to(*stream_->outputs);
    stream_->outputs->flush(describe());
    parts_.files->mark_written(*stream_->outputs);
  }

  TRACELET_DETAIL_COLD checked_status write_trace(write_request const& request,
                                                  path_list& finished) override {
    if (request.why == write_reason::dump) return copy_so_far(request, finished);
    take(true);
    if (stream_->sink == nullptr) start_trace(request.why != write_reason::discard);
    std::uint64_t const dropped = stream_->events.finish();
    start_next_file(stream_->events.taken);
    stream_->sink = nullptr;
    checked_status result;
    if (stream_->outputs != nullptr) {
      warn_of_drops(dropped);
      result = parts_.files->commit(*stream_->outputs, request, finished);
      delete std::exchange(stream_->outputs, nullptr);
    }
    // At once, while the pattern is still the one that the next events are meant for.
    if (!parts_.settings->is_closed()) pass_on(true);
    return result;
  }

  TRACELET_DETAIL_COLD checked_status copy_so_far(write_request const& request,
                                                  path_list& finished) {
    pass_on(true);
    if (stream_.get() == nullptr || stream_->outputs == nullptr) {
      return {ENOENT,
              TRACELET_DETAIL_TEXT("storage::streaming has no open file to take a snapshot of")};
    }
    checked_status result;
    for (open_outputs::entry const& e : stream_->outputs->entries()) {
      if (e.file == nullptr) continue;
      if (request.sink != nullptr) return copy_stream(e, describe(), *request.sink);
      bool const is_first = e.spec == parts_.files->first_file_output();
      checked_status copied =
          request.path.empty() ? e.file->result() : copy_file(e, request, finished);
      if (result && (is_first || !copied)) result = std::move(copied);
    }
    if (result && !request.path.empty()) parts_.files->count_file(request);
    return result;
  }

  checked_status copy_file(open_outputs::entry const& from, write_request const& request,
                           path_list& finished) {
    text_buffer const path = parts_.files->path_for(*from.spec, request);
    if (platform::follow_links(path.c_str()).view() == from.file->location()) {
      return from.file->result();
    }
    checked_status result = copy_stream(from, describe(), path, finished);
    if (result) parts_.files->mark_written(path);
    return result;
  }

  per_process<stream> stream_;
  null_sink nowhere_;

  platform::worker worker_;
  platform::mutex joining_;  // for starting and joining the worker
  bool worker_runs_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
