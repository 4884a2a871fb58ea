#pragma once

#include <tracelet/base/attempt.hpp>
#include <tracelet/format/binary/writer.hpp>
#include <tracelet/io/growing_file.hpp>
#include <tracelet/io/say.hpp>
#include <tracelet/runtime/export/drain.hpp>
#include <tracelet/runtime/files/open_outputs.hpp>
#include <tracelet/runtime/stream/ending.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The files that a stream has open at one time. No exception of an output leaves it: that ends the
/// files, and their later events are only counted.
class stream_part final : public open_outputs {
 public:
  explicit stream_part(scratch& memory) noexcept : open_outputs(memory), memory_(&memory) {}

  TRACELET_DETAIL_COLD void begin(trace_info const& info, drain& events) noexcept {
    is_alive_ = is_alive_ && is_usable();
    guard([&] {
      start(info);
      events.introduce(*this);
    });
    flush(info);
    began_ns_ = platform::steady_ns();
    first_size_ = checked_size_ = size();
  }

  void take(event const& e) noexcept {
    if (!e.announced && is_recorded(e.kind)) ++events_;
    if (e.kind != event_kind::begin && is_recorded(e.kind)) ++whole_events_;
    guard([&] { write(e); });
  }

  void take(event_sink::leaves row) noexcept {
    events_ += row.spans.size();
    whole_events_ += row.spans.size();
    guard([&] { write_leaves(row); });
  }

  /// Also makes the files so far readable under their own names.
  TRACELET_DETAIL_COLD void flush(trace_info const& info) noexcept override {
    guard([&] {
      for (entry const& e : entries()) e.writer->flush(info_for(e, info));
      each_file([](growing_file& file) { file.publish(); });
    });
    flushed_ = events_ + info.dropped_events;
    note_saved();
  }

  /// Starts each file anew that another program has truncated.
  TRACELET_DETAIL_COLD void mend(trace_info const& info, drain& events) noexcept {
    guard([&] {
      for (entry const& e : entries()) {
        if (start_over_if_truncated(e.tensors, 0)) start_tensor_file(*e.tensors, info.base_time_ns);
        if (!start_over_if_truncated(e.file, whole_events_)) continue;
        if (!renew_writer(e)) return cancel(status_of(ENOMEM));
        e.writer->start(info_for(e, info));
        events.introduce(*e.writer);
        checked_size_ = size();
      }
    });
  }

  /// What a truncation took from an output's file counts as dropped there.
  static trace_info info_for(entry const& output, trace_info info) noexcept {
    if (output.file != nullptr)
      info.dropped_events += static_cast<growing_file*>(output.file)->lost();
    return info;
  }

  /// Lets `tracelet top` start here. They are spaced so that they add an eighth at most.
  TRACELET_DETAIL_COLD void add_checkpoint_if_due(trace_info const& info, drain& events) noexcept {
    std::uint64_t const before = size();
    if (before - checked_size_ < checkpoint_spacing_) return;
    for (entry const& e : entries()) {
      if (!e.spec->is_binary || e.file->is_stream() || e.file->is_compressed()) continue;
      guard([&] { checkpoint(static_cast<binary_writer&>(*e.writer), info_for(e, info), events); });
    }
    checked_size_ = size();
    checkpoint_spacing_ = least_spacing + 8 * (checked_size_ - before);
  }

  TRACELET_DETAIL_COLD void end(trace_info const& info) noexcept {
    guard([&] {
      for (entry const& e : entries()) finish_stream(e, info_for(e, info));
      each_file([](growing_file& file) { file.end(); });
    });
    flushed_ = events_ + info.dropped_events;
    note_saved();
  }

  /// False while a file is stalled.
  TRACELET_DETAIL_COLD bool catch_up() noexcept {
    if (!is_stalled()) return true;
    guard([&] { each_file([](growing_file& file) { file.catch_up(); }); });
    return !is_stalled();
  }

  /// After `end`.
  TRACELET_DETAIL_COLD checked_status close(path_list& finished) {
    each_file([](growing_file& file) { file.settle(); });
    checked_status result = commit(finished);
    if (result) saved_ = flushed_;
    return result;
  }

  /// After an output has thrown, none of the files is whole.
  TRACELET_DETAIL_COLD void cancel(checked_status cause) noexcept {
    each_file([&](growing_file& file) { file.fail(cause.code()); });
    cancelled_ = std::move(cause);
    is_alive_ = false;
  }

  /// In a forked child.
  void abandon() noexcept {
    each_file([](growing_file& file) { file.abandon(); });
  }

  /// What keeps events from a file, for now or for good.
  TRACELET_DETAIL_COLD checked_status trouble() const {
    if (!cancelled_) return {cancelled_.code(), cause_of(cancelled_)};
    checked_status found;
    each_file([&](growing_file const& file) {
      if (file.failed()) found = file.result();
      if (file.stall() != 0) found = file_error(file.stall(), file.path());
    });
    return found;
  }

  bool is_stalled() const noexcept {
    return any_file([](growing_file const& file) { return file.stall() != 0; });
  }
  bool has_failed() const noexcept {
    return any_file([](growing_file const& file) { return file.failed(); });
  }
  bool has_pipe() const noexcept {
    return any_file([](growing_file const& file) { return file.is_stream(); });
  }

  bool has_events() const noexcept { return events_ != 0; }
  /// After `end`: the events, and the drops, that the files may lack.
  std::uint64_t unsaved() const noexcept { return flushed_ - saved_; }
  std::uint64_t age_ns() const noexcept { return platform::steady_ns() - began_ns_; }

  /// A file must hold more than its introduction, however small the limit.
  bool has_reached(std::uint64_t limit) const noexcept {
    return size() >= limit && size() >= 2 * first_size_;
  }

 private:
  static constexpr std::uint64_t least_spacing = 64 * kibibyte;

  static constexpr bool is_recorded(event_kind kind) noexcept {
    return kind < event_kind::thread_name;
  }

  file_sink* make_file(std::string_view path, unsigned permissions) override {
    return new growing_file(path, permissions, *memory_);
  }

  static bool start_over_if_truncated(file_sink* sink, std::uint64_t lost) noexcept {
    auto* const file = static_cast<growing_file*>(sink);
    if (file == nullptr || !file->is_truncated()) return false;
    say({file->path(), TRACELET_DETAIL_TEXT(" was truncated, so it starts anew")});
    file->start_over(lost);
    return true;
  }

  /// The tensors' data goes first, so that whoever sees the trace finds it.
  void each_file(auto const& visit) const {
    for (entry const& e : entries()) {
      if (e.tensors != nullptr) visit(static_cast<growing_file&>(*e.tensors));
      if (e.file != nullptr) visit(static_cast<growing_file&>(*e.file));
    }
  }

  bool any_file(auto const& holds) const noexcept {
    bool found = false;
    each_file([&](growing_file const& file) { found = found || holds(file); });
    return found;
  }

  /// Of the largest file.
  std::uint64_t size() const noexcept {
    std::uint64_t largest = 0;
    each_file(
        [&](growing_file const& file) { largest = file.size() > largest ? file.size() : largest; });
    return largest;
  }

  TRACELET_DETAIL_INLINE void guard(auto const& action) noexcept {
    if (!is_alive_) return;
    if (checked_status result = attempt(action); !result) cancel(std::move(result));
  }

  void note_saved() noexcept {
    if (is_alive_ && !is_stalled() && !has_failed()) saved_ = flushed_;
  }

  static void checkpoint(binary_writer& writer, trace_info const& info, drain& events) {
    struct adder final : event_sink {
      void write(event const& e) override { to->add_to_checkpoint(e); }
      binary_writer* to = nullptr;
    } state;
    state.to = &writer;
    writer.open_checkpoint(events.taken.to_ns(events.taken.last_ticks));
    events.introduce(state);
    writer.close_checkpoint(info);
  }

  scratch* memory_;
  checked_status cancelled_;
  std::uint64_t events_ = 0, flushed_ = 0, saved_ = 0;
  std::uint64_t whole_events_ = 0;  // without the open spans, which a new file is told of
  std::uint64_t began_ns_ = 0, first_size_ = 0, checked_size_ = 0;
  std::uint64_t checkpoint_spacing_ = least_spacing;
  bool is_alive_ = true;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
