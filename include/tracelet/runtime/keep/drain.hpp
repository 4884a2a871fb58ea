#pragma once

#include <tracelet/runtime/keep/waiting_spans.hpp>
#include <tracelet/store/decoder.hpp>
#include <tracelet/store/trace_store.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Decodes a trace bit by bit, so that its chunks can be reused while the program runs.
class drain {
 public:
  explicit drain(trace_store& store) noexcept : store_(&store) { memory.keep_spare(spare_); }
  drain(drain const&) = delete;
  drain& operator=(drain const&) = delete;
  ~drain() {
    for (thread_decoder* const decoder : threads_) memory.destroy(decoder);
  }

  scratch memory;
  snapshot taken{memory};

  /// Fills `taken`, which each of the other calls needs first. `at_end` is for a file's last. False
  /// if there is no memory; the events then stay in the store.
  [[nodiscard]] TRACELET_DETAIL_COLD bool take(bool at_end) noexcept {
    bool const was_exhausted = memory.exhausted();
    memory.set_exhausted(false);
    std::uint64_t const stranded = store_->stranded_ends();
    store_->take(taken, stranded != stranded_ || at_end);
    while (threads_.size() < taken.threads.size() && !memory.exhausted()) {
      auto* const added = memory.make<thread_decoder>(state_, memory);
      if (added != nullptr && !threads_.push(added)) memory.destroy(added);
    }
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

  /// Writes what is new, and gives the chunks that are done back to the store.
  void pass_on() {
    decode(false);
    waiting_.complete(state_.loose);
    state_.loose.write_whole(taken, state_.reader, *state_.sink, false);
    waiting_.take_from(state_.loose);
    store_->consume(taken);
  }

  /// The same, and ends the trace. Another may be started. Returns the number of dropped events.
  std::uint64_t finish() {
    decode(true);
    waiting_.give_all(state_.loose);
    std::uint64_t const dropped = finish_trace(state_);
    store_->consume(taken);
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
    for (thread_view const& thread : taken.threads) write_name(thread.tid, taken.view(thread.name));
    for (auto const* track = state_.loose.newest_track(); track != nullptr; track = track->older) {
      write_name(track->tid, {track->name, track->name_size});
    }
    payload_reader reader(taken.sites, memory);
    for (thread_decoder const* const decoder : threads_) decoder->announce_open(reader, sink);
  }

 private:
  // The decoders stand in the order of the threads, which leave the store only through here.
  void decode(bool at_end) {
    add_slots(state_, at_end);
    std::size_t at = 0;
    for (std::size_t i = taken.threads.size(); i-- > 0;) {
      thread_view const& thread = taken.threads[i];
      thread_decoder& decoder = *threads_[at];
      decoder.decode(thread);
      if (at_end || thread.dead) decoder.close_open();
      if (thread.dead) {
        memory.destroy(&decoder);
        threads_.erase(at);
      } else {
        ++at;
      }
    }
  }

  std::byte spare_[mebibyte];  // not touched until the heap has no more
  trace_store* store_;
  decoding state_{taken, memory};
  buffer<thread_decoder*> threads_{memory};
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
