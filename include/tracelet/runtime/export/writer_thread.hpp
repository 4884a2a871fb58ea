#pragma once

#include <tracelet/runtime/export/exporter.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The thread that writes while the program runs, for a stream or a rotation.
class writer_thread {
 public:
  /// Its work, which it does when it is woken, and at least every `interval_ns`.
  class task {
   public:
    /// `is_last` if the thread may end after this, until `wake` starts another.
    virtual void run(bool is_last) noexcept = 0;

   protected:
    ~task() = default;
  };

  static constexpr std::uint64_t interval_ns = 100'000'000;

  writer_thread(engine_parts const& parts, task& work) noexcept : parts_(&parts), task_(&work) {}

  /// Starts it if it does not run.
  TRACELET_DETAIL_COLD void wake(bool has_work) noexcept {
    if (!platform::load_relaxed(runs_)) start();
    if (has_work) worker_.wake();
  }

  /// Once recording has stopped for good.
  TRACELET_DETAIL_COLD void join() noexcept {
    worker_.wake();
    // Its `on_file` callback may have come here, while another thread waits for it.
    if (platform::load_relaxed(locals_) == &parts_->plan->owner.locals()) return;
    platform::lock const held(joining_);
    worker_.join();
  }

  TRACELET_DETAIL_COLD void leave_parent() noexcept {
    worker_.reset();
    joining_.reset();
    runs_ = false;
    locals_ = nullptr;
  }

 private:
  TRACELET_DETAIL_INLINE void start() noexcept {
    platform::lock const held(joining_);
    if (platform::load_relaxed(runs_) || parts_->settings->is_closed()) return;
    worker_.join();
    platform::store_relaxed(runs_, true);
    if (!worker_.start(&work, this))
      say({TRACELET_DETAIL_TEXT("cannot start the writer's thread")});
  }

  TRACELET_DETAIL_COLD static void* work(void* argument) noexcept {
    auto& self = *static_cast<writer_thread*>(argument);
    platform::store_relaxed(self.locals_, &self.parts_->plan->owner.locals());
    for (bool is_last = false; !is_last;) {
      self.worker_.sleep(interval_ns);
      if (self.parts_->settings->is_closed()) break;
      std::uint64_t const threads_before = self.parts_->buffer->lock()->threads_added();
      bool const is_idle = self.is_alone(*self.parts_->buffer->lock());
      self.task_->run(is_idle);
      // Only now, since a thread that starts another waits for this one.
      is_last = is_idle && self.retire_if_no_thread_since(threads_before);
    }
    platform::store_relaxed(self.locals_, nullptr);
    return nullptr;
  }

  /// It ends with the last thread that recorded, or it would keep alive a process whose main thread
  /// has left by pthread_exit. Under the trace buffer's lock, so that a new thread starts another.
  /// One that came during the task did not, and may have ended already with its events unwritten.
  TRACELET_DETAIL_INLINE bool retire_if_no_thread_since(std::uint64_t threads_before) noexcept {
    trace_buffer::locked const chunks = parts_->buffer->lock();
    if (chunks->threads_added() != threads_before) return false;
    platform::store_relaxed(runs_, false);
    return true;
  }

  /// Its own callbacks may have recorded.
  bool is_alone(chunk_manager const& chunks) const noexcept {
    return chunks.state().threads == (locals_->own != nullptr ? 1U : 0U);
  }

  engine_parts const* parts_;
  task* task_;
  platform::worker worker_;
  platform::mutex joining_;                // for starting and joining
  thread_locals const* locals_ = nullptr;  // tells it from other threads
  bool runs_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
