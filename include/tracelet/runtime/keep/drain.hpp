#pragma once

#include <tracelet/store/decoder.hpp>
#include <tracelet/store/take_snapshot.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Decodes a trace bit by bit, so that its chunks can be reused while the program runs.
class drain {
 public:
  explicit drain(scratch& memory) noexcept
      : taken(memory), memory_(&memory), state_(taken, memory), threads_(memory) {}
  drain(drain const&) = delete;
  drain& operator=(drain const&) = delete;
  ~drain() {
    for (thread_decoder const* const decoder : threads_) delete decoder;
  }

  /// The caller fills this before each call.
  snapshot taken;

  void start(event_sink& sink) { start_trace(state_, sink); }

  /// Writes what is new, and gives the chunks that are done back to the store.
  void pass_on(chunk_store& store) {
    decode(false);
    state_.loose.emit(taken, state_.reader, *state_.sink, false);
    consume(store, taken);
  }

  /// The same, and ends the trace. Another may be started. Returns the number of dropped events.
  std::uint64_t finish(chunk_store& store) {
    decode(true);
    std::uint64_t const dropped = finish_trace(state_);
    consume(store, taken);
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
        threads_.back() = new thread_decoder(state_, *memory_);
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

  scratch* memory_;
  decoding state_;
  buffer<thread_decoder*> threads_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
