#pragma once

#include <cstdint>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/event/stored_event.hpp>
#include <utility>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Passes on to a writer only the spans longer than a limit. A `begin` waits until its span, or one
/// inside it, proves long enough: the spans around a long one are longer still.
class long_spans final : public event_sink {
 public:
  /// Takes `writer` over, which lies in `memory`.
  long_spans(event_sink& writer, std::int64_t limit_ns, scratch& memory) noexcept
      : writer_(&writer), limit_ns_(limit_ns), memory_(&memory) {}
  ~long_spans() override { memory_->destroy(writer_); }

  void start(trace_info const& info) override { writer_->start(info); }
  void flush(trace_info const& info) override { writer_->flush(info); }
  void finish(trace_info const& info) override { writer_->finish(info); }

  void write(event const& e) override {
    if (e.kind == event_kind::begin) return void(stack_of(e).open.push_back({stored(e), false}));
    bool const is_span = e.kind == event_kind::span || e.kind == event_kind::async_span;
    bool const passes =
        !is_span || e.duration_ns > limit_ns_ || e.find(unfinished_mark.key) != nullptr;
    if (e.announced) return end(e, passes);
    if (passes) writer_->write(e);
  }

 private:
  // Depends on `Writer`, so that only programs that use this compile its vectors.
  struct stored : stored_event {
    using stored_event::stored_event;
  };
  struct open_span {
    stored begin;
    bool announced;
  };
  struct stack {
    std::uint32_t pid, tid;
    std::vector<open_span> open;
  };

  /// A stack that is empty serves any thread, so there are only as many as have open spans.
  stack& stack_of(event const& e) {
    stack* spare = nullptr;
    for (stack& s : stacks_) {
      if (s.pid == e.pid && s.tid == e.tid) return s;
      if (s.open.empty()) spare = &s;
    }
    if (spare == nullptr) spare = &stacks_.emplace_back();
    spare->pid = e.pid;
    spare->tid = e.tid;
    return *spare;
  }

  void end(event const& e, bool passes) {
    std::vector<open_span>& open = stack_of(e).open;
    if (e.depth >= open.size()) return;
    if (passes || open[e.depth].announced) {
      // Spans inside one that ends early began before its end, so they must be announced before it.
      for (std::size_t depth = 0; depth < open.size(); ++depth) {
        if (std::exchange(open[depth].announced, true)) continue;
        event begin = open[depth].begin.view();
        begin.depth = static_cast<std::uint32_t>(depth);
        writer_->write(begin);
      }
      writer_->write(e);
    }
    open.erase(open.begin() + e.depth);
  }

  event_sink* writer_;
  std::int64_t limit_ns_;
  scratch* memory_;
  std::vector<stack> stacks_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
