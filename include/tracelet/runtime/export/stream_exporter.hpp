#pragma once

#include <tracelet/runtime/export/writer_thread.hpp>
#include <tracelet/runtime/stream/copy.hpp>
#include <tracelet/runtime/stream/stream.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// For `fate::written`: a background thread drains the chunks into files that stay open.
class stream_exporter final : public exporter, writer_thread::task, path_list::listener {
 public:
  using exporter::exporter;

  void on_refill(bool should_drain) noexcept override { writer_.wake(should_drain); }

  /// Rather than wait for the background thread, this one does its work.
  void drain_now() noexcept override {
    platform::lock const held(mutex_);
    pass_on(false);
  }

  void on_close() noexcept override { writer_.join(); }

  TRACELET_DETAIL_COLD void on_new_output() noexcept override {
    write_or_say(write_reason::window);
  }

  TRACELET_DETAIL_COLD bool leave_parent() noexcept override {
    if (stream_.get() != nullptr) stream_->abandon();
    stream_.leave_parent();
    writer_.leave_parent();
    return true;
  }

 private:
  /// The first pass is made at once, so that a bad path is reported at the start of a long run.
  void on_first_event() noexcept override { pass_on(true); }

  /// Only here are rotated files announced, so that no callback runs inside a recording call.
  void run(bool is_last) noexcept override {
    bool const flushes =
        is_last || platform::steady_ns() - flushed_at_ns_ >= writer_thread::interval_ns;
    if (flushes) flushed_at_ns_ = platform::steady_ns();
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
    if (request.why == write_reason::clear) return {};  // what is written cannot be forgotten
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
      bool const is_first =
          parts_.plan->outputs.size() == 1 || e.spec == parts_.files->first_file_output();
      checked_status copied =
          request.path.empty() ? e.file->result() : copy_file(e, request, finished);
      if (result && (is_first || !copied)) result = std::move(copied);
    }
    if (result && !request.path.empty()) parts_.files->count_file(request);
    return result;
  }

  checked_status copy_file(open_outputs::entry const& from, write_request const& request,
                           path_list& finished) {
    text_buffer const path = parts_.files->path_for(
        parts_.plan->outputs.size() == 1 ? parts_.plan->outputs[0] : *from.spec, request);
    if (platform::follow_links(path.c_str()).view() == from.file->location()) {
      return from.file->result();
    }
    checked_status result = copy_stream(from, stream_->describe(), path, finished);
    if (result) parts_.files->note_written(path);
    return result;
  }

  per_process<stream> stream_;
  writer_thread writer_{parts_, *this};
  std::uint64_t flushed_at_ns_ = 0;  // only that thread uses it
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
