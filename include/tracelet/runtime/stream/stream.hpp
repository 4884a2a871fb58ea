#pragma once

#include <tracelet/runtime/export/exporter.hpp>
#include <tracelet/runtime/stream/part.hpp>
#include <tracelet/runtime/stream/rotation.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Passes a trace buffer's events on to one part after another. The exporter's lock guards it.
///
/// While a file is stalled, no chunk is drained. The storage then fills, and what it drops is
/// counted as any drop is.
class stream final : event_sink {
 public:
  TRACELET_DETAIL_COLD explicit stream(engine_parts const& parts) noexcept
      : parts_(parts), events_(*parts.buffer) {}

  /// Null between files.
  stream_part const* part() const noexcept { return part_; }
  trace_info describe() noexcept { return as_part(events_.taken.describe(), false); }
  /// The drops of the last trace that ended.
  std::uint64_t dropped() const noexcept { return dropped_; }
  rotated_files& rotated() noexcept { return rotated_; }

  TRACELET_DETAIL_COLD void pass_on(bool flushes) {
    may_rotate_ = true;
    if (!catch_up() || !events_.take(false)) return;
    if (!is_started_) {
      // Between a schedule's cycles there is no trace, and events wait for the next.
      schedule::phase const phase = parts_.settings->phase();
      if (phase == schedule::phase::idle || !start_trace(phase == schedule::phase::active)) return;
    }
    if (part_ != nullptr) part_->mend(describe(), events_);
    events_.pass_on();
    if (part_ == nullptr) return;
    if (flushes) {
      part_->flush(describe());
      if (is_due()) rotate();
    }
    part_->add_checkpoint_if_due(describe(), events_);
    say_once(part_->trouble());
  }

  /// Ends the trace, with its open spans unfinished. Another may follow.
  TRACELET_DETAIL_COLD checked_status end(bool is_kept, path_list& finished) {
    catch_up();
    if (!events_.take(true) || (!is_started_ && !start_trace(is_kept))) return status_of(ENOMEM);
    if (part_ != nullptr) part_->mend(describe(), events_);
    events_.finish();
    parts_.start_next_file(events_.taken);
    is_started_ = false;
    if (ending_ != nullptr) retire(ending_);
    if (part_ == nullptr) return {};

    parts_.files->count_file({write_reason::final});
    path_list paths;
    checked_status result = close(part_, is_rotating_ ? paths : finished);
    rotated_.add(paths);
    rotated_.announce(finished);
    if (parts_.settings->is_closed()) spare_names_.leave();
    finished.has_said_failure = result.code() == said_code_;
    if (lost_ != 0)
      say({TRACELET_DETAIL_TEXT("events that may be missing from the file: "),
           decimal(std::exchange(lost_, 0))});
    said_code_ = 0;
    return result;
  }

  /// In a forked child.
  void abandon() noexcept {
    for (stream_part* const open : {part_, ending_}) {
      if (open != nullptr) open->abandon();
    }
    spare_names_.forget();
  }

 private:
  void write(event const& e) override {
    if (part_ == nullptr) return;
    part_->take(e);
    if (rule_.size != 0 && !e.announced && e.kind < event_kind::thread_name && is_full()) rotate();
  }

  void write_leaves(leaves row) override {
    if (part_ == nullptr) return;
    part_->take(row);
    if (rule_.size != 0 && is_full()) rotate();
  }

  TRACELET_DETAIL_COLD void finish(trace_info const& info) override {
    if (part_ != nullptr) end_part(as_part(info, false));
  }

  /// False if there is no memory. Without `is_kept`, the trace goes nowhere.
  bool start_trace(bool is_kept) {
    if (is_kept) {
      is_rotating_ = rule_.is_set();
      if ((part_ = open_part()) == nullptr) return false;
      if (part_->has_pipe() && std::exchange(is_rotating_, false))
        say({TRACELET_DETAIL_TEXT("TRACELET_ROTATE is ignored: the output is no regular file")});
      complete_from_ns_ = 0;
      begin_part();
    }
    dropped_ = 0;
    events_.send_to(*this);
    return is_started_ = true;
  }

  /// Null if there is no memory.
  TRACELET_DETAIL_COLD stream_part* open_part() noexcept {
    stream_part* opened = nullptr;
    checked_status result = attempt([&] {
      // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): see `attempt`
      opened = new stream_part(events_.memory);
      write_request const request{.why = write_reason::final, .is_part = is_rotating_};
      if (is_rotating_) parts_.files->skip_taken_names(request);
      for (output_spec const& spec : parts_.plan->outputs) {
        if (spec.suffix.empty()) {
          opened->add(spec, nullptr);
        } else {
          add_file(*opened, spec, request);
        }
      }
      parts_.files->note_written(*opened);
    });
    if (result.code() == ENOMEM) delete std::exchange(opened, nullptr);
    if (opened != nullptr && !result) opened->cancel(std::move(result));
    return opened;
  }

  /// An earlier run's file may be all that is left of its crash. Then this one goes beside it.
  void add_file(stream_part& to, output_spec const& own, write_request const& request) {
    text_buffer wanted = parts_.files->path_for(own, request);
    output_spec const& spec = parts_.files->format_for(wanted, own);
    if (!may_be_unfinished(wanted.c_str(), spec)) return to.add_file(spec, std::move(wanted));
    text_buffer spare;
    std::uint64_t n = 1;
    do {
      spare = numbered_path(wanted, "", ++n);
    } while (may_be_unfinished(spare.c_str(), spec) ||
             !spare_names_.reserve(spare, parts_.buffer->root().base_time_ns));
    spare_names_.note_written(spare);
    say({wanted, TRACELET_DETAIL_TEXT(" may be a crash's trace, so it stays; this run writes "),
         spare});
    to.add_file(spec, std::move(spare),
                platform::permissions_of(wanted.c_str()) | platform::owner_may_write);
  }

  void begin_part() {
    ++number_;
    rotated_.remove_oldest();
    part_->begin(describe(), events_);
  }

  void end_part(trace_info const& info) noexcept {
    dropped_ += info.dropped_events;
    lost_ = 0;
    part_->mend(info, events_);
    part_->end(info);
  }

  bool is_full() const noexcept {
    return part_->has_reached(static_cast<std::uint64_t>(rule_.size));
  }

  /// An idle program keeps its file, so that empty ones do not push out the others.
  bool is_due() const noexcept {
    bool const is_old =
        rule_.every_ns != 0 && part_->age_ns() >= static_cast<std::uint64_t>(rule_.every_ns);
    return part_->has_events() && (is_old || (rule_.size != 0 && is_full()) || part_->has_failed());
  }

  /// The spans that are open go on in the new part, and only there do they count.
  TRACELET_DETAIL_COLD void rotate() noexcept {
    if (!is_rotating_ || !may_rotate_ || ending_ != nullptr || part_->is_stalled()) return;
    parts_.files->count_file({write_reason::final});
    stream_part* const next = open_part();
    may_rotate_ = next != nullptr;
    if (!may_rotate_) return;
    end_part(as_part(events_.taken.describe(), true));
    parts_.start_next_file(events_.taken);
    complete_from_ns_ = events_.taken.to_ns(events_.taken.last_ticks);
    ending_ = std::exchange(part_, next);
    if (!ending_->is_stalled()) retire(ending_);
    begin_part();
  }

  /// False while a file is stalled.
  bool catch_up() noexcept {
    if (ending_ != nullptr && ending_->catch_up()) retire(ending_);
    return part_ == nullptr || part_->catch_up();
  }

  TRACELET_DETAIL_COLD void retire(stream_part*& old) noexcept {
    say_once(attempt([&] {
      path_list paths;
      checked_status result = close(old, paths);
      rotated_.add(paths);
      rotated_.remove_oldest();
      return result;
    }));
  }

  checked_status close(stream_part*& old, path_list& finished) noexcept {
    checked_status result = attempt([&] { return old->close(finished); });
    lost_ += old->unsaved();
    delete std::exchange(old, nullptr);
    events_.memory.set_exhausted(false);
    return result;
  }

  void say_once(checked_status const& result) noexcept {
    if (!result && std::exchange(said_code_, result.code()) != result.code())
      say_failure("", result);
  }

  /// Valid until the next call.
  TRACELET_DETAIL_COLD trace_info as_part(trace_info info, bool is_continued) noexcept {
    if (!is_rotating_) return info;
    details_.clear();
    details_.append(info.details);
    details_.push(integer_field(part_key, number_));
    if (complete_from_ns_ != 0) details_.push(integer_field(complete_from_key, complete_from_ns_));
    if (is_continued) details_.push(continued_detail);
    info.details = details_.view();
    info.dropped_events += lost_;
    return info;
  }

  engine_parts const parts_;
  drain events_;
  buffer<field> details_{events_.memory};
  rotation_rule const rule_ = rotation_rule::from_environment();
  rotated_files rotated_{rule_.keep};
  name_claims spare_names_;

  stream_part* part_ = nullptr;
  stream_part* ending_ = nullptr;  // the one before, while it is stalled
  std::int64_t number_ = 0, complete_from_ns_ = 0;
  std::uint64_t dropped_ = 0;
  std::uint64_t lost_ = 0;  // with files that failed; the next part counts them
  int said_code_ = 0;
  bool is_started_ = false, is_rotating_ = false, may_rotate_ = true;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
