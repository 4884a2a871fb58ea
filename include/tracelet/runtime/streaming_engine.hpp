#pragma once

#include <tracelet/io/read_back.hpp>
#include <tracelet/runtime/engine.hpp>
#include <tracelet/runtime/keep/drain.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// For `storage::streaming`: a background thread drains the chunks into files that stay open.
class streaming_engine : public engine {
 public:
  explicit streaming_engine(setup const& how) noexcept : engine(how) {}

  TRACELET_DETAIL_COLD void after_fork_in_child() noexcept override {
    // The parent's stream may be in the middle of a write, so it is left as it is.
    if (stream_ != nullptr) {
      if (stream_->outputs != nullptr) stream_->outputs->abandon();
      stream_->older = std::exchange(abandoned_, stream_);
    }
    stream_ = nullptr;
    worker_.reset();
    joining_.reset();
    worker_runs_ = false;
    engine::after_fork_in_child();
  }

 protected:
  ~streaming_engine() = default;

 private:
  static constexpr std::uint64_t flush_interval_ns = 100'000'000;

  struct stream {
    scratch memory;
    drain events{memory};
    open_outputs* outputs = nullptr;
    event_sink* sink = nullptr;  // null between files
    std::uint64_t stranded = 0;
    bool reported = false;
    stream* older = nullptr;
  };

  /// The first pass is made at once, so that a bad path is reported at the start of a long run.
  void on_first_event() noexcept override {
    pass_on(true);
    start_worker();  // a forked child may go on in its parent's chunk, with no refill for long
  }

  void on_refill(std::size_t chunks_in_use) noexcept override {
    if (!platform::load_relaxed(worker_runs_)) start_worker();
    if (chunks_in_use >= setup_.plan.chunk_count / 8) worker_.wake();
  }

  /// Rather than wait for the background thread, this one does its work.
  void on_full() noexcept override {
    platform::lock const held(writing_);
    pass_on(false);
  }

  TRACELET_DETAIL_COLD void on_new_output() noexcept override { write({write_reason::window}); }

  TRACELET_DETAIL_COLD void on_close() noexcept override {
    worker_.wake();
    inside_tracer const inside(setup_);
    platform::lock const held(joining_);
    worker_.join();
  }

  TRACELET_DETAIL_COLD void start_worker() noexcept {
    platform::lock const held(joining_);
    if (platform::load_relaxed(worker_runs_) || is_closed()) return;
    worker_.join();
    platform::store_relaxed(worker_runs_, true);
    if (!worker_.start(&work, this))
      say({TRACELET_DETAIL_TEXT("cannot start the writer's thread")});
  }

  // It ends with the last thread that recorded, or it would keep alive a process whose main thread
  // has left by pthread_exit.
  static void* work(void* argument) noexcept {
    auto& self = *static_cast<streaming_engine*>(argument);
    inside_tracer const inside(self.setup_);
    for (std::uint64_t flushed_at = 0;;) {
      self.worker_.sleep(flush_interval_ns);
      bool is_last = false;
      {
        platform::lock const held(self.store_.mutex);
        is_last = self.closed_ || self.store_.threads_alive() == 0;
        if (is_last) platform::store_relaxed(self.worker_runs_, false);
        if (self.closed_) return nullptr;
      }
      bool const flushes = is_last || platform::steady_ns() - flushed_at >= flush_interval_ns;
      if (flushes) flushed_at = platform::steady_ns();
      platform::lock const held(self.writing_);
      self.pass_on(flushes);
      if (is_last) return nullptr;
    }
  }

  /// `writing_` is held. A file that fails is reported once, and the chunks are freed all the same.
  void pass_on(bool flushes) noexcept {
    status const result = attempt([&] {
      take_more(false);
      if (!has_trace()) return status();
      stream_->events.pass_on(store_);
      if (!flushes || stream_->outputs == nullptr) return status();
      stream_->sink->flush(stream_->events.taken.describe());
      for (open_outputs::entry const& e : stream_->outputs->entries()) {
        if (e.file != nullptr && e.file->failed()) return e.file->result();
      }
      return status();
    });
    if (result || stream_ == nullptr) return;
    if (!std::exchange(stream_->reported, true)) attempt([&] { say_failure("", result); });
    if (result.code() == ECANCELED && stream_->outputs != nullptr) {
      stream_->outputs->fail(result.code());
      stream_->events.start(*(stream_->sink = &nowhere_));
    }
  }

  /// Takes a snapshot. `at_end` is for the last one of a file.
  void take_more(bool at_end) {
    if (stream_ == nullptr) stream_ = new stream;
    std::uint64_t const stranded = platform::load_relaxed(stranded_);
    take(stream_->events.taken, std::exchange(stream_->stranded, stranded) != stranded || at_end);
  }

  /// Starts the next files, or with `is_kept` false, a trace that goes nowhere.
  void start_trace(bool is_kept) {
    stream_->sink = &nowhere_;
    stream_->events.start(nowhere_);
    if (!is_kept) return;
    stream_->reported = false;
    stream_->outputs = new open_outputs(stream_->memory);
    open(*stream_->outputs, {write_reason::final});
    if (!stream_->outputs->is_usable()) return;
    stream_->events.start(*(stream_->sink = stream_->outputs));
    stream_->outputs->flush(stream_->events.taken.describe());
    spend_names(*stream_->outputs);
  }

  /// Between a schedule's cycles there is no trace, and events wait for the next.
  bool has_trace() {
    if (stream_->sink != nullptr) return true;
    schedule::phase phase{};
    {
      platform::lock const held(store_.mutex);
      phase = closed_ ? schedule::phase::idle : switchboard_.phase();
    }
    if (phase != schedule::phase::idle) start_trace(phase == schedule::phase::active);
    return phase != schedule::phase::idle;
  }

  TRACELET_DETAIL_COLD status write_trace(write_request const& request,
                                          path_list& finished) override {
    if (request.why == write_reason::dump) return copy_so_far(request, finished);
    take_more(true);
    if (stream_->sink == nullptr) start_trace(request.why != write_reason::discard);
    std::uint64_t const dropped = stream_->events.finish(store_);
    start_afresh(stream_->events.taken);
    stream_->sink = nullptr;
    status result;
    if (stream_->outputs != nullptr) {
      warn_of_drops(dropped);
      result = commit(*stream_->outputs, request, finished);
      delete std::exchange(stream_->outputs, nullptr);
    }
    // At once, while the pattern is still the one that the next events are meant for.
    if (!is_closed()) pass_on(true);
    return result;
  }

  /// The events are gone from memory, so a snapshot is a copy of the file, with an end put on it.
  TRACELET_DETAIL_COLD status copy_so_far(write_request const& request, path_list& finished) {
    pass_on(true);
    if (stream_ == nullptr || stream_->outputs == nullptr) {
      return {ENOENT,
              TRACELET_DETAIL_TEXT("storage::streaming has no open file to take a snapshot of")};
    }
    status result;
    for (open_outputs::entry const& e : stream_->outputs->entries()) {
      if (e.file == nullptr) continue;
      if (request.sink != nullptr) return copy_file(e, *request.sink);
      bool const is_first = e.spec == first_file_output();
      status const outcome = request.path.empty()
                                 ? e.file->result()
                                 : copy_to_file(e, path_for(*e.spec, request), finished);
      if (result && (is_first || !outcome)) result = outcome;
    }
    if (result && !request.path.empty()) count_file(request);
    return result;
  }

  status copy_to_file(open_outputs::entry const& from, std::string path, path_list& finished) {
    if (platform::follow_links(path) == from.file->location()) return from.file->result();
    file_sink copy(std::move(path));
    if (from.tensors != nullptr) {
      file_sink tensors(tensor_file_path(copy.path()));
      tensors.fail(read_back(from.tensors->file, tensors));
      if (status outcome = tensors.commit(); !outcome) return outcome;
      finished.add(tensors.path());
    }
    copy.fail(copy_file(from, copy).code());
    status result = copy.commit();
    if (!result) return result;
    finished.add(copy.path());
    spend_name(copy.path());
    return result;
  }

  status copy_file(open_outputs::entry const& from, byte_sink& to) {
    watched_sink sink(&to);
    if (int const error = read_back(*from.file, sink)) return status(error);
    scratch memory;
    open_outputs ending(memory);
    ending.add(*from.spec, &sink);
    if (ending.is_usable()) ending.finish(stream_->events.taken.describe());
    return status(memory.exhausted() ? ENOMEM : sink.failed ? EIO : 0);
  }

  stream* stream_ = nullptr;
  stream* abandoned_ = nullptr;
  null_sink nowhere_;

  platform::worker worker_;
  platform::mutex joining_;
  bool worker_runs_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
