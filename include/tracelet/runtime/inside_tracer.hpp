#pragma once

#include <cerrno>
#include <tracelet/platform/thread.hpp>
#include <tracelet/record/blueprint.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Marks this thread as inside the tracer, where its events are ignored, and leaves the host's
/// `errno` as it was.
class inside_tracer : platform::uninterrupted {
 public:
  TRACELET_DETAIL_COLD explicit inside_tracer(blueprint const& plan) noexcept
      : locals_(&plan.owner.locals()), inline_(plan.clock.is_inline), was_busy_(locals_->busy) {
    locals_->busy = true;
    locals_->use(&no_block);
  }
  inside_tracer(inside_tracer const&) = delete;
  inside_tracer& operator=(inside_tracer const&) = delete;
  TRACELET_DETAIL_COLD ~inside_tracer() {
    locals_->busy = was_busy_;
    thread_block* const own = locals_->own;
    if (!was_busy_ && inline_ && own != nullptr && own->position != nullptr) locals_->use(own);
    errno = errno_;
  }

  /// The tracer was called from its own policy or callback, and may hold a lock.
  bool is_reentered() const noexcept { return was_busy_; }

 private:
  int errno_ = errno;
  thread_locals* locals_;
  bool inline_, was_busy_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
