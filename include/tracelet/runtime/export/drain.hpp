#pragma once

#include <tracelet/chunks/trace_buffer.hpp>
#include <tracelet/decode/decoder.hpp>
#include <tracelet/runtime/export/waiting_spans.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Decodes a trace bit by bit, so that its chunks can be reused while the program runs.
class drain {
 public:
  explicit drain(trace_buffer& buffer) noexcept : buffer_(&buffer) { memory.keep_spare(spare_); }
  drain(drain const&) = delete;
  drain& operator=(drain const&) = delete;
  ~drain() {
    for (thread const& each : threads_) memory.destroy(each.decoder);
  }

  scratch memory;
  snapshot taken{memory};

  /// Fills `taken`, which each of the other calls needs first. `at_end` is for a file's last. False
  /// if there is no memory; the events then stay in the trace buffer.
  [[nodiscard]] TRACELET_DETAIL_COLD bool take(bool at_end) noexcept {
    bool const was_exhausted = memory.exhausted();
    memory.set_exhausted(false);
    std::uint64_t const stranded = buffer_->stranded_ends();
    buffer_->take(taken, stranded != stranded_ || at_end);
    pair_threads();
    bool const is_whole = !memory.exhausted();
    memory.set_exhausted(was_exhausted);
    if (is_whole) {
      stranded_ = stranded;
    } else {
      taken.fact_changes = 0;
    }
    return is_whole;
  }

  void send_to(event_sink& sink) noexcept { state_.sink = &sink; }

  /// Writes what is new.
  TRACELET_DETAIL_COLD void write_new() {
    decode(false);
    waiting_.complete(state_.loose);
    state_.loose.write_whole(taken, state_.reader, *state_.sink, false);
    waiting_.take_from(state_.loose);
  }

  /// The same, and ends the trace. Another may be started. Returns the number of dropped events.
  TRACELET_DETAIL_COLD std::uint64_t write_rest() {
    decode(true);
    waiting_.give_all(state_.loose);
    return finish_trace(state_);
  }

  // These two also give the chunks that are done back to the trace buffer.

  void pass_on() {
    write_new();
    buffer_->consume(taken);
  }
  std::uint64_t finish() {
    std::uint64_t const dropped = write_rest();
    buffer_->consume(taken);
    return dropped;
  }

  /// Tells a sink that joins the trace now the names of all threads, and the spans that are open.
  /// The sink that is being written may call this, right after leaves, or any event but an
  /// announced span.
  TRACELET_DETAIL_COLD void introduce(event_sink& sink) {
    name_process(taken, sink);
    event name{.kind = event_kind::thread_name,
               .pid = static_cast<std::uint32_t>(taken.totals.pid)};
    auto const write_name = [&](std::uint32_t tid, std::string_view text) {
      name.tid = tid;
      name.name = text;
      if (!text.empty()) sink.write(name);
    };
    for (thread_view const& view : taken.threads) write_name(view.tid, taken.view(view.name));
    for (auto const* track = state_.loose.newest_track(); track != nullptr; track = track->older) {
      write_name(track->tid, {track->name, track->name_size});
    }
    payload_reader reader(taken.sites, memory);
    for (thread const& each : threads_) each.decoder->announce_open(reader, sink);
  }

 private:
  struct thread {
    thread_decoder* decoder;
    std::uint64_t serial;
    thread_view const* view;  // null once it has left the trace buffer
  };

  /// Oldest first, so that new threads come last.
  TRACELET_DETAIL_INLINE void pair_threads() noexcept {
    thread_view const* view = taken.threads.end();
    for (thread& known : threads_) {
      bool const is_here = view != taken.threads.begin() && view[-1].serial == known.serial;
      known.view = is_here ? --view : nullptr;
    }
    while (view != taken.threads.begin() && !memory.exhausted()) {
      --view;
      auto* const added = memory.make<thread_decoder>(state_, memory);
      if (added != nullptr && !threads_.add({added, view->serial, view})) memory.destroy(added);
    }
  }

  TRACELET_DETAIL_COLD void decode(bool at_end) {
    add_slots(state_, at_end);
    for (thread const& each : threads_) {
      if (each.view != nullptr) each.decoder->survey(*each.view);
    }
    state_.strays.sort();
    for (std::size_t at = 0; at < threads_.size();) {
      auto const [decoder, serial, view] = threads_[at];
      view != nullptr ? decoder->decode(*view) : decoder->take_foreign();
      // A thread that has ended may have handed spans on to others.
      bool const is_done =
          (view == nullptr || view->dead) && (at_end || !decoder->has_moved_spans());
      if (at_end || is_done) decoder->close_open();
      if (is_done) {
        memory.destroy(decoder);
        threads_.erase(at);
      } else {
        ++at;
      }
    }
    state_.strays.forget_old();
  }

  std::byte spare_[mebibyte];  // not touched until the heap has no more
  trace_buffer* buffer_;
  decoding state_{taken, memory};
  buffer<thread> threads_{memory};
  waiting_spans waiting_{memory};
  std::uint64_t stranded_ = 0;
};

/// An object that is made at its first use, and made again in a forked child. The parent's may be
/// in the middle of a change there, so it is left as it is, and stays reachable for leak checkers.
template <class T>
class per_process {
 public:
  /// Null before `make`.
  T* get() const noexcept {
    return is_inherited_ || newest_ == nullptr ? nullptr : &newest_->object;
  }
  T* operator->() const noexcept { return &newest_->object; }

  void make(auto& source) {
    newest_ = new node{T(source), newest_};
    is_inherited_ = false;
  }
  /// `get()` is not null.
  void destroy() noexcept {
    delete std::exchange(newest_, newest_->older);
    is_inherited_ = true;
  }
  void leave_parent() noexcept { is_inherited_ = true; }

 private:
  struct node {
    T object;
    node* older;
  };

  node* newest_ = nullptr;
  bool is_inherited_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
