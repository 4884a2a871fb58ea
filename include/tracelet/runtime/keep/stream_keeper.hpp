#pragma once

#include <tracelet/runtime/stream/copy.hpp>
#include <tracelet/runtime/stream/stream.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// For `fate::written`: a background thread drains the chunks into files that stay open.
class stream_keeper final : public keeper, path_list::listener {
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
    // Its `on_file` callback may have come here, while another thread waits for it.
    if (platform::load_relaxed(worker_locals_) == &parts_.plan->owner.locals()) return;
    platform::lock const held(joining_);
    worker_.join();
  }

  TRACELET_DETAIL_COLD void on_new_output() noexcept override {
    write_or_say(write_reason::window);
  }

  TRACELET_DETAIL_COLD bool leave_parent() noexcept override {
    if (stream_.get() != nullptr) stream_->abandon();
    stream_.leave_parent();
    worker_.reset();
    joining_.reset();
    worker_runs_ = false;
    worker_locals_ = nullptr;
    return true;
  }

 private:
  static constexpr std::uint64_t flush_interval_ns = 100'000'000;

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
    platform::store_relaxed(self.worker_locals_, &self.parts_.plan->owner.locals());
    std::uint64_t flushed_at = 0;
    for (bool is_last = false; !is_last;) {
      self.worker_.sleep(flush_interval_ns);
      if (self.parts_.settings->is_closed()) break;
      is_last = self.retire_worker_if_alone();
      bool const flushes = is_last || platform::steady_ns() - flushed_at >= flush_interval_ns;
      if (flushes) flushed_at = platform::steady_ns();
      self.pass_on_and_announce(flushes);
    }
    platform::store_relaxed(self.worker_locals_, nullptr);
    return nullptr;
  }

  /// Only here are rotated files announced, so that no callback runs inside a recording call.
  void pass_on_and_announce(bool flushes) noexcept {
    path_list finished;
    finished.waiting = this;
    {
      inside_tracer const inside(*parts_.plan);
      platform::lock const held(mutex_);
      pass_on(flushes);
      if (stream_.get() != nullptr)
        ignore_exceptions([&] { stream_->rotated().announce(finished); });
    }
    parts_.files->announce({write_reason::window}, {}, finished);
  }

  void on_announced(path_list const& paths) noexcept override {
    inside_tracer const inside(*parts_.plan);
    platform::lock const held(mutex_);
    if (stream_.get() != nullptr) ignore_exceptions([&] { stream_->rotated().release(paths); });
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

  stream& own_stream() {
    if (stream_.get() == nullptr) stream_.make(parts_);
    return *stream_.get();
  }

  /// Without memory the events wait for the next pass.
  void pass_on(bool flushes) noexcept {
    ignore_exceptions([&] { own_stream().pass_on(flushes); });
  }

  TRACELET_DETAIL_COLD checked_status write_trace(write_request const& request,
                                                  path_list& finished) override {
    if (request.why == write_reason::dump) return copy_so_far(request, finished);
    finished.waiting = this;
    checked_status result = own_stream().end(request.why != write_reason::discard, finished);
    warn_of_drops(stream_->dropped());
    // At once, while the pattern is still the one that the next events are meant for.
    if (!parts_.settings->is_closed()) pass_on(true);
    return result;
  }

  TRACELET_DETAIL_COLD checked_status copy_so_far(write_request const& request,
                                                  path_list& finished) {
    pass_on(true);
    if (stream_.get() == nullptr || stream_->part() == nullptr) {
      return {ENOENT,
              TRACELET_DETAIL_TEXT("storage::streaming has no open file to take a snapshot of")};
    }
    if (stream_->part()->is_stalled()) return stream_->part()->trouble();
    checked_status result;
    for (open_outputs::entry const& e : stream_->part()->entries()) {
      if (e.file == nullptr) continue;
      if (request.sink != nullptr) return copy_stream(e, stream_->describe(), *request.sink);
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
    checked_status result = copy_stream(from, stream_->describe(), path, finished);
    if (result) parts_.files->mark_written(path);
    return result;
  }

  per_process<stream> stream_;

  platform::worker worker_;
  platform::mutex joining_;                       // for starting and joining the worker
  thread_locals const* worker_locals_ = nullptr;  // tells the worker from other threads
  bool worker_runs_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
