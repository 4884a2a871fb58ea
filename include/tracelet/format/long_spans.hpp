#pragma once

#include <cstdint>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/event/packed_event.hpp>
#include <tracelet/event/thread_stacks.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Passes on to a writer only the spans longer than a limit. A `begin` waits until its span, or one
/// inside it, proves long enough: the spans around a long one are longer still.
class long_spans final : public event_sink {
 public:
  /// Takes `writer` over, which lies in `memory`.
  long_spans(event_sink& writer, std::int64_t limit_ns, scratch& memory) noexcept
      : writer_(&writer),
        limit_ns_(limit_ns),
        memory_(&memory),
        open_(memory),
        begins_(memory),
        args_(memory) {}
  ~long_spans() override { memory_->destroy(writer_); }

  void start(trace_info const& info) override { writer_->start(info); }
  void flush(trace_info const& info) override { writer_->flush(info); }
  void finish(trace_info const& info) override { writer_->finish(info); }

  void write(event const& e) override {
    if (e.kind == event_kind::begin) return hold(e);
    bool const is_span = e.kind == event_kind::span || e.kind == event_kind::async_span;
    bool const passes =
        !is_span || e.duration_ns > limit_ns_ || e.find(unfinished_arg.key) != nullptr;
    if (e.announced) return end(e, passes);
    if (passes) writer_->write(e);
  }

 private:
  struct open_span {
    std::int64_t time_ns;
    std::size_t words;  // of its packed begin, or 0 once that has been written
  };

  void hold(event const& begin) noexcept {
    buffer<std::uint64_t>& words = begins_.of(thread_key(begin));
    if (pack_event(begin, words)) {
      open_.of(thread_key(begin)).push({begin.time_ns, packed_size(begin)});
    }
  }

  void end(event const& e, bool passes) {
    buffer<open_span>& open = open_.of(thread_key(e));
    buffer<std::uint64_t>& words = begins_.of(thread_key(e));
    if (e.depth >= open.size()) return;
    if (passes || open[e.depth].words == 0) {
      // Spans inside one that ends early began before its end, so they must be announced before it.
      announce_all(e, open, words);
      writer_->write(e);
    } else {
      std::size_t behind = 0;
      for (std::size_t depth = e.depth; depth < open.size(); ++depth) behind += open[depth].words;
      words.erase(words.size() - behind, open[e.depth].words);
    }
    open.erase(e.depth);
  }

  void announce_all(event const& of_thread, buffer<open_span>& open, buffer<std::uint64_t>& words) {
    // Those that still wait are the innermost.
    std::size_t depth = open.size();
    while (depth != 0 && open[depth - 1].words != 0) --depth;
    for (std::uint64_t const* at = words.data(); depth < open.size(); ++depth) {
      event begin{.kind = event_kind::begin,
                  .depth = static_cast<std::uint32_t>(depth),
                  .pid = of_thread.pid,
                  .tid = of_thread.tid,
                  .time_ns = open[depth].time_ns};
      at = unpack_event(at, begin, args_);
      open[depth].words = 0;
      writer_->write(begin);
    }
    words.clear();
  }

  event_sink* writer_;
  std::int64_t limit_ns_;
  scratch* memory_;
  thread_stacks<open_span> open_;
  thread_stacks<std::uint64_t> begins_;
  buffer<field> args_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
