#pragma once

#include <tracelet/store/decoder.hpp>
#include <tracelet/store/trace_store.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Decodes a trace bit by bit, so that its chunks can be reused while the program runs.
class drain {
 public:
  explicit drain(trace_store& store) noexcept : store_(&store) {}
  drain(drain const&) = delete;
  drain& operator=(drain const&) = delete;
  ~drain() {
    for (thread_decoder const* const decoder : threads_) delete decoder;
  }

  scratch memory;
  snapshot taken{memory};

  /// Fills `taken`, which each of the other calls needs first. `at_end` is for a file's last.
  void take(bool at_end) noexcept {
    bool const has_new_ends = std::exchange(stranded_, store_->stranded_ends()) != stranded_;
    store_->take(taken, has_new_ends || at_end);
  }

  void start(event_sink& sink) { start_trace(state_, sink); }

  /// Writes what is new, and gives the chunks that are done back to the store.
  void pass_on() {
    decode(false);
    state_.loose.write_whole(taken, state_.reader, *state_.sink, false);
    store_->consume(taken);
  }

  /// The same, and ends the trace. Another may be started. Returns the number of dropped events.
  std::uint64_t finish() {
    decode(true);
    std::uint64_t const dropped = finish_trace(state_);
    store_->consume(taken);
    return dropped;
  }

 private:
  // The decoders stand in the order of the threads, which leave the store only through here.
  void decode(bool at_end) {
    add_slots(state_, at_end);
    std::size_t at = 0;
    for (std::size_t i = taken.threads.size(); i-- > 0;) {
      thread_view const& thread = taken.threads[i];
      if (at == threads_.size()) {
        if (!threads_.push(nullptr)) break;
        threads_.back() = new thread_decoder(state_, memory);
      }
      thread_decoder& decoder = *threads_[at];
      decoder.decode(thread);
      if (at_end || thread.dead) decoder.close_open();
      if (thread.dead) {
        delete &decoder;
        threads_.erase(at);
      } else {
        ++at;
      }
    }
  }

  trace_store* store_;
  decoding state_{taken, memory};
  buffer<thread_decoder*> threads_{memory};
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

  void make(trace_store& store) {
    newest_ = new node{T(store), newest_};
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
