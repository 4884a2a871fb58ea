#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_MAPS_FILES
#include <tracelet/chunks/journal/chunk_journal.hpp>
#include <tracelet/runtime/export/drain.hpp>
#include <tracelet/runtime/export/exporter.hpp>
#include <tracelet/runtime/stream/rotation.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Writes a journal's events into the files of a rotation. Each file is written whole, and only
/// then do its events leave the journal, so a crash loses none. The exporter's lock guards it.
class journal_parts {
 public:
  struct source {
    engine_parts const* parts;
    catalog_header const* header;
    chunk_journal const* log;
    rotation_rule rule;
  };

  TRACELET_DETAIL_COLD explicit journal_parts(source const& from) noexcept
      : rotated(from.rule.keep),
        parts_(from.parts),
        header_(from.header),
        log_(from.log),
        rule_(from.rule),
        written_(platform::load_acquire(header_->log_end)) {
    begin_part();
  }

  rotated_files rotated;

  /// An idle program makes no files, so that empty ones do not push out the others.
  TRACELET_DETAIL_COLD bool is_due() const noexcept {
    if (platform::steady_ns() < retry_at_ns_ ||
        parts_->settings->phase() != schedule::phase::active)
      return false;
    bool const is_old = rule_.every_ns != 0 && platform::steady_ns() - began_ns_ >=
                                                   static_cast<std::uint64_t>(rule_.every_ns);
    return is_full() || log_->is_full() || (is_old && has_events());
  }

  /// Whether the log holds more than one file's worth.
  TRACELET_DETAIL_COLD bool is_full() const noexcept {
    return platform::load_acquire(header_->log_end) - written_ > part_bytes();
  }

  /// `ends_trace` if the spans that are open go on in no other.
  TRACELET_DETAIL_COLD checked_status write(bool ends_trace) noexcept {
    checked_status result = attempt([&] { return write_part(ends_trace); });
    parts_->buffer->let_go();
    if (result) return result;
    restart();
    retry_at_ns_ = platform::steady_ns() + 1'000'000'000;
    return result;
  }

  /// Forgets how far it has read. It then goes on from what the trace buffer has.
  TRACELET_DETAIL_COLD void restart() noexcept {
    if (events_.get() != nullptr) events_.destroy();
  }

  std::uint64_t dropped = 0;

 private:
  /// Well within the journal's limit, so that it has room while a file is written.
  TRACELET_DETAIL_COLD std::uint64_t part_bytes() const noexcept {
    auto const wanted = rule_.size != 0
                            ? static_cast<std::uint64_t>(static_cast<double>(rule_.size) / growth_)
                            : memory_limit;
    return wanted < log_->limit() / 4 ? wanted : log_->limit() / 4;
  }

  TRACELET_DETAIL_INLINE bool has_events() const noexcept {
    trace_buffer::locked const chunks = parts_->buffer->lock();
    for (thread_block const* block = chunks->threads(); block != nullptr; block = block->next) {
      if (platform::load_relaxed(block->events) != block->consumed.events) return true;
    }
    return false;
  }

  /// The journal says which part it would be, so that it joins the others after a crash.
  TRACELET_DETAIL_COLD void begin_part() noexcept {
    began_ns_ = platform::steady_ns();
    parts_->buffer->lock()->entries.set_fact(integer_field(part_key, ++number_), false);
  }

  TRACELET_DETAIL_COLD checked_status write_part(bool ends_trace) {
    if (events_.get() == nullptr) events_.make(*parts_->buffer);
    drain& events = *events_.get();
    write_request const request{.why = write_reason::final, .is_part = true};
    parts_->files->skip_taken_names(request);
    open_outputs outputs(events.memory);
    parts_->files->open(outputs, request);

    snapshot& taken = events.taken;
    taken.last_logged = !ends_trace && is_full() ? written_ + part_bytes() : UINT64_MAX;
    if (events.take(ends_trace) && outputs.is_usable()) {
      field const notes[] = {integer_field(complete_from_key, complete_from_ns_), continued_detail};
      taken.notes = {notes + (number_ == 1 ? 1 : 0), notes + (ends_trace ? 1 : 2)};
      events.send_to(outputs);
      outputs.start(taken.describe());
      events.introduce(outputs);
      if (ends_trace) {
        events.write_rest();
      } else {
        events.write_new();
        outputs.finish(taken.describe());
      }
    }
    path_list paths;
    checked_status result = parts_->files->commit(outputs, request, paths);
    if (!result) return result;

    dropped += taken.totals.dropped;
    // First, or after a kill the journal would stand for this part without having its events.
    begin_part();
    parts_->buffer->consume(taken, !ends_trace);
    parts_->start_next_file(taken, !ends_trace);
    complete_from_ns_ = taken.to_ns(taken.last_ticks);
    rotated.remove_oldest();
    rotated.add(paths);
    std::uint64_t const bytes = taken.logged_end - std::exchange(written_, taken.logged_end);
    std::uint64_t const size = platform::size_of(text_buffer{path_of(result)}.c_str());
    if (!taken.is_whole() && size != 0 && bytes != 0)
      growth_ = static_cast<double>(size) / static_cast<double>(bytes);
    return result;
  }

  engine_parts const* parts_;
  catalog_header const* header_;
  chunk_journal const* log_;
  rotation_rule rule_;
  per_process<drain> events_;
  std::uint64_t written_;  // a position in the log
  double growth_ = 6;      // from records to a file, as the last one had it; at first, to JSON
  std::uint64_t began_ns_ = 0, retry_at_ns_ = 0;
  std::int64_t number_ = 0, complete_from_ns_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
