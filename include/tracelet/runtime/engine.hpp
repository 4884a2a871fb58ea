#pragma once

#include <string>
#include <tracelet/record/decoder.hpp>
#include <tracelet/record/take_snapshot.hpp>
#include <tracelet/runtime/open_outputs.hpp>
#include <tracelet/runtime/steering_engine.hpp>

namespace tracelet::inline TRACELET_ABI::detail {

/// Why a trace is written.
enum class occasion {
  dump,
  window,   // a schedule's active steps have ended; their events are then forgotten
  discard,  // the same, but nothing is written
  final,
};

struct write_request {
  occasion why;
  std::string_view path = {};  // if given, it is meant exactly
  byte_sink* sink = nullptr;
};

/// Adds writing: on demand, by the schedule, and at exit. As it stands it serves the storages that
/// keep their events until then.
class engine : public steering_engine {
 public:
  explicit engine(setup const& how) noexcept : steering_engine(how), callbacks_(heap_) {}

  TRACELET_DETAIL_COLD void set_output(std::string_view pattern) noexcept final {
    bool const changed{steer([&] {
      pattern_ = pattern;
      pattern_is_inherited_ = false;
    })};
    if (changed && output_setting().empty()) on_new_output();
  }

  /// An earlier callback may be running on another thread, so none is ever freed.
  TRACELET_DETAIL_COLD void on_file(receiver<std::string>* callback) noexcept final {
    steer([&] { callbacks_.push(callback); });
  }

  TRACELET_DETAIL_COLD status reserve(std::size_t bytes) noexcept override {
    return steer([&] { return status(store_.prefault(bytes) ? 0 : ENOMEM); });
  }

  TRACELET_DETAIL_COLD status dump(std::string_view path) noexcept final {
    return write({occasion::dump, path});
  }
  TRACELET_DETAIL_COLD status dump(byte_sink& sink) noexcept final {
    return write({occasion::dump, {}, &sink});
  }
  TRACELET_DETAIL_COLD void discard() noexcept final { write({occasion::discard}); }

  TRACELET_DETAIL_COLD std::int64_t step() noexcept final {
    using phase = schedule::phase;
    bool ends_window = false;
    bool ends_warmup = false;
    std::int64_t number = -1;
    {
      steering const held(*this);
      if (held.is_reentered()) return -1;
      phase const before = switchboard_.phase();
      ends_window = switchboard_.ends_window();
      number = switchboard_.next_step();
      ends_warmup = before == phase::warmup && switchboard_.phase() == phase::active;
    }
    if (ends_window || ends_warmup) write({ends_window ? occasion::window : occasion::discard});
    return switchboard_.is_open() ? number : -1;
  }

  TRACELET_DETAIL_COLD status shutdown() noexcept final {
    bool in_window = true;
    status const stopped = steer([&] {
      switchboard_.close();
      in_window = switchboard_.phase() == schedule::phase::active;
      closed_ = true;
    });
    if (!stopped) return status(stopped.code());
    on_close();
    return write({in_window ? occasion::final : occasion::discard});
  }

  /// A `shutdown` that failed has said so, and is not tried again.
  TRACELET_DETAIL_COLD void at_exit() noexcept {
    bool was_closed = true;
    steer([&] { was_closed = closed_; });
    if (!was_closed) shutdown();
    // Another thread may be in `shutdown`, and the process must not end under it.
    if (inside_tracer const inside(setup_); !inside.is_reentered())
      platform::lock const wait(writing_);
  }

  /// For what must not happen while a thread is registered.
  platform::mutex& store_mutex() noexcept { return store_.mutex; }

  // A fork waits for the store's lock, but not for a write: the child just forgets that.
  TRACELET_DETAIL_COLD virtual void before_fork() noexcept { store_.mutex.lock(); }
  TRACELET_DETAIL_COLD virtual void after_fork_in_parent() noexcept { store_.mutex.unlock(); }
  TRACELET_DETAIL_COLD virtual void after_fork_in_child() noexcept {
    inside_tracer const inside(setup_);
    thread_block* const own = setup_.locals().own;
    store_.keep_only(own, platform::thread_id());
    store_.entries.root().pid = platform::process_id();
    inherits_spans_ = own != nullptr && own->last != nullptr;
    started_ = finished_ = warned_of_drops_ = false;
    is_child_ = pattern_is_inherited_ = true;
    files_written_ = dropped_before_ = 0;
    names_.forget_claims();
    switchboard_.renew_tensor_budget();
    writing_.reset();
    store_.mutex.unlock();
  }

 protected:
  ~engine() = default;

  /// `set_output` has changed where files go. No lock is held.
  virtual void on_new_output() noexcept {}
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
    std::uint64_t const dropped = taken.totals.dropped;
    status result;
    if (request.why != occasion::discard) {
      open_outputs outputs(memory);
      watched_sink sink(request.sink);
      result = open(outputs, request, sink);
      if (result && outputs.is_usable()) warn_of_drops(decode_snapshot(taken, memory, outputs));
      if (result) result = commit(outputs, request, finished);
      if (sink.failed) result = status(EIO);
    }
    if (result && (request.why == occasion::window || request.why == occasion::discard)) {
      consume(store_, taken);
      start_afresh(dropped);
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
      // A run that never recorded writes no file, unless it is asked for one.
      bool const is_wanted =
          request.why == occasion::dump || ((started_ || inherits_spans_) && !finished_);
      start_clock();
      if (is_wanted) result = attempt([&] { return write_trace(request, finished); });
      if (result && request.why != occasion::dump && is_closed()) {
        finished_ = true;
        on_finished();
      }
    }
    attempt([&] { announce(request, result, finished); });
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

  /// The next file starts here. `dropped` is the last one's count.
  void start_afresh(std::uint64_t dropped) noexcept {
    dropped_before_ += dropped;
    switchboard_.renew_tensor_budget();
  }

  /// Remembers whether the caller's sink refused anything.
  struct watched_sink final : byte_sink {
    explicit watched_sink(byte_sink* to) noexcept : out(to) {}
    bool write(std::string_view bytes) override { return !(failed = failed || !out->write(bytes)); }
    byte_sink* out;
    bool failed = false;
  };

  output_spec const* first_file_output() const noexcept {
    for (output_spec const& spec : setup_.outputs) {
      if (!spec.suffix.empty()) return &spec;
    }
    return nullptr;
  }

  TRACELET_DETAIL_COLD status open(open_outputs& outputs, write_request const& request,
                                   byte_sink& sink) {
    output_spec const* const first = first_file_output();
    if (request.sink != nullptr) {
      if (first != nullptr) outputs.add(*first, &sink);
      return status(first != nullptr ? 0 : ENOTSUP);
    }
    for (output_spec const& spec : setup_.outputs) {
      if (spec.on_demand && request.why != occasion::dump) continue;
      spec.suffix.empty() ? outputs.add(spec, nullptr)
                          : outputs.add_file(spec, path_for(spec, request));
    }
    return {};
  }

  TRACELET_DETAIL_COLD std::string path_for(output_spec const& spec, write_request const& request) {
    std::string given(request.path.empty() ? output_setting() : request.path);
    bool is_inherited = is_child_;
    bool is_scheduled = false;
    {
      platform::lock const held(store_.mutex);
      if (given.empty() && !pattern_.empty()) {
        given = pattern_;
        is_inherited = pattern_is_inherited_;
      }
      is_scheduled = switchboard_.is_scheduled();
    }
    // The plain name is the final trace's, or where there is none, the first dump's.
    bool const is_numbered =
        is_scheduled || (request.why == occasion::dump && (!spec.on_demand || files_written_ != 0));
    ledger const& root = store_.entries.root();
    return names_.choose({given,
                          !request.path.empty(),
                          is_inherited,
                          is_numbered,
                          {root.base_time_ns, root.rank, root.pid, files_written_ + 1}},
                         spec, spec.suffix.empty() ? spec : *first_file_output());
  }

  TRACELET_DETAIL_COLD status commit(open_outputs& outputs, write_request const& request,
                                     path_list& finished) {
    status result = outputs.commit(finished);
    if (request.sink != nullptr || !result) return result;
    if (request.path.empty()) claim_files(outputs);
    if (request.path.empty() || contains(request.path, "{n}")) ++files_written_;
    return result;
  }

  TRACELET_DETAIL_COLD void claim_files(open_outputs const& outputs) {
    for (open_outputs::entry const& e : outputs.entries()) {
      if (e.file != nullptr && !platform::is_stream(e.file->path())) names_.claim(e.file->path());
    }
  }

  TRACELET_DETAIL_COLD void warn_of_drops(std::uint64_t dropped) noexcept {
    if (dropped == 0 || std::exchange(warned_of_drops_, true)) return;
    say({decimal(dropped),
         TRACELET_DETAIL_TEXT(" events were dropped because the storage was full; "
                              "give it more bytes, or filter")});
  }

  bool is_closed() noexcept {
    platform::lock const held(store_.mutex);
    return closed_;
  }

 private:
  static std::string_view output_setting() noexcept {
    return trim(platform::setting("TRACELET_OUTPUT"));
  }

  /// Outside the tracer, so that the callback may record, dump or fork.
  TRACELET_DETAIL_COLD void announce(write_request const& request, status const& result,
                                     path_list const& finished) {
    if (!result && request.sink == nullptr) {
      std::string const cause = result.message();
      say({cause.empty() ? std::strerror(result.code()) : cause.c_str()});
    }
    receiver<std::string>* callback = nullptr;
    steer([&] { callback = callbacks_.empty() ? nullptr : callbacks_.back(); });
    finished.for_each([&](std::string const& path) {
      if (request.why != occasion::dump) say({TRACELET_DETAIL_TEXT("wrote "), path});
      if (callback == nullptr) return;
      if (status const outcome = attempt([&] { callback->receive(path); }); !outcome) {
        say({TRACELET_DETAIL_TEXT("the on_file callback failed: "), outcome.message()});
      }
    });
  }

  // Under the store's lock, so that a fork finds them whole.
  std::string pattern_;
  bool pattern_is_inherited_ = false;
  scratch heap_;
  buffer<receiver<std::string>*> callbacks_;

  // Under `writing_`.
  file_names names_;
  std::uint64_t files_written_ = 0, dropped_before_ = 0;
  bool is_child_ = false, inherits_spans_ = false, finished_ = false, warned_of_drops_ = false;
};

}
