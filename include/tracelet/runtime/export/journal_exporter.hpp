#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_MAPS_FILES
#include <tracelet/chunks/journal/chunk_journal.hpp>
#include <tracelet/runtime/export/journal_name.hpp>
#include <tracelet/runtime/export/journal_parts.hpp>
#include <tracelet/runtime/export/writer_thread.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// For a storage that is `in_file`. It gets its file at the first event, and goes on in memory if
/// that fails.
class journal_exporter final : public exporter, writer_thread::task, path_list::listener {
 public:
  TRACELET_DETAIL_COLD explicit journal_exporter(engine_parts const& parts) noexcept
      : exporter(parts), log_(file_, parts.plan->storage) {
    trace_buffer::locked const chunks = parts.buffer->lock();
    chunks->entries.use(file_);
    if (plan().has_log && file_.header() != nullptr) chunks->log = &log_;
  }

  /// The pages to pay for are the file's, so this counts as the first event.
  TRACELET_DETAIL_COLD void before_reserve() noexcept override {
    platform::lock const held(mutex_);
    parts_.buffer->start_clock();
    parts_.files->fix_folder();
    on_first_event();
  }

  void on_refill(bool /*should_drain*/) noexcept override {
    if (rule_.is_set()) writer_.wake(true);
  }

  void on_close() noexcept override { writer_.join(); }

  TRACELET_DETAIL_COLD void on_new_output() noexcept override {
    inside_tracer const inside(*parts_.plan);
    platform::lock const held(mutex_);
    if (!is_crash_proof_ || parts_.settings->is_closed()) return;
    if (checked_status const result = follow_output(); !result)
      say({cause_of(result), TRACELET_DETAIL_TEXT("; the journal stays at "), file_.path});
  }

  void before_fork() noexcept override { file_.before_fork(); }
  void in_parent() noexcept override { file_.in_parent(); }

  TRACELET_DETAIL_COLD bool leave_parent() noexcept override {
    writer_.leave_parent();
    rotation_.leave_parent();
    rule_ = {};
    name_.forget();
    has_tried_ = stays_ = false;
    if (!file_.in_child()) return false;
    chunk_manager& chunks = parts_.buffer->during_fork();
    if (chunks.log != nullptr) log_.leave_parent();
    if (ring_size_ != 0) {
      platform::give_back_pages(chunks.supply.pool(), std::exchange(ring_size_, 0));
      chunks.supply.use(nullptr);
    }
    return true;
  }

 private:
  static constexpr std::uint64_t disk_limit = std::uint64_t{4096} * mebibyte;

  storage_plan const& plan() const noexcept { return parts_.plan->storage.plan; }

  TRACELET_DETAIL_COLD checked_status follow_output() noexcept {
    return attempt([&] { return name_.follow_output(); });
  }

  TRACELET_DETAIL_COLD void on_first_event() noexcept override {
    if (std::exchange(has_tried_, true) || parts_.settings->is_closed()) return;
    checked_status result = follow_output();
    if (plan().has_log) {
      set_up_log();
    } else if (result && !map_ring()) {
      result = file_error(ENOSPC, file_.path);
      name_.remove();
      trace_buffer::locked const held = parts_.buffer->lock();
      file_.forget();
    }
    is_crash_proof_ = file_.is_open();
    if (result) return;
    say({cause_of(result),
         TRACELET_DETAIL_TEXT("; events are kept in memory, and would not survive a crash")});
  }

  TRACELET_DETAIL_INLINE bool map_ring() noexcept {
    trace_buffer::locked const chunks = parts_.buffer->lock();
    std::size_t size = plan().pool_bytes();
    std::byte* const area = file_.can_spare(size) ? file_.map_more(size) : nullptr;
    if (area == nullptr) return false;
    chunks->supply.use(area);
    ring_size_ = size;
    return true;
  }

  TRACELET_DETAIL_INLINE void set_up_log() noexcept {
    auto limit = static_cast<std::int64_t>(plan().log_limit);
    if (!parts_.plan->ignores_environment) read_settings(limit);
    // Memory keeps the oldest events, unless a flight recorder was asked for. And a rotation must
    // have them all.
    bool const overwrites = (file_.is_open() || limit != 0) && !rule_.is_set();
    bool const is_on_disk = file_.is_open() && !file_.is_in_memory();
    std::uint64_t const bytes = limit != 0   ? static_cast<std::uint64_t>(limit)
                                : is_on_disk ? disk_limit
                                             : memory_limit;
    auto const part = static_cast<std::uint64_t>(rule_.size);

    trace_buffer::locked const chunks = parts_.buffer->lock();
    log_.set_limit(bytes, overwrites);
    // Each thread holds a chunk, and a rotation cuts between them.
    while (chunks->largest_chunk > 16 * kibibyte &&
           64 * chunks->largest_chunk > (part != 0 && part < bytes ? part : bytes)) {
      chunks->largest_chunk /= 2;
    }
  }

  TRACELET_DETAIL_INLINE void read_settings(std::int64_t& limit) noexcept {
    std::string_view const text = trim(platform::setting("TRACELET_LIMIT"));
    if (std::int64_t given = 0; parse_size(text, given) && given != 0) {
      limit = given;
    } else if (!text.empty()) {
      say({"TRACELET_LIMIT=", text,
           TRACELET_DETAIL_TEXT(" is ignored: write a size, such as 64M")});
    }

    rotation_rule const rule = rotation_rule::from_environment();
    if (!rule.is_set() || file_.header() == nullptr) return;
    ignore_exceptions([&] {
      if (name_.output_path().empty())
        return say(
            {TRACELET_DETAIL_TEXT("TRACELET_ROTATE is ignored: the output is no regular file")});
      journal_parts::source const from{&parts_, file_.header(), &log_, rule};
      rotation_.make(from);
      rule_ = rule;
    });
  }

  /// Only here are rotated files announced, so that no callback runs inside a recording call.
  TRACELET_DETAIL_COLD void run(bool /*is_last*/) noexcept override {
    for (bool is_due = true; is_due && !parts_.settings->is_closed();) {
      path_list finished;
      finished.waiting = this;
      checked_status result;
      {
        inside_tracer const inside(*parts_.plan);
        platform::lock const held(mutex_);
        if ((is_due = rotation_->is_due())) result = rotation_->write(false);
        finished.has_said_failure =
            is_due && std::exchange(said_code_, result.code()) == result.code();
        ignore_exceptions([&] { rotation_->rotated.announce(finished); });
      }
      parts_.files->announce({write_reason::window}, result, finished);
    }
  }

  TRACELET_DETAIL_COLD void on_announced(path_list const& paths) noexcept override {
    inside_tracer const inside(*parts_.plan);
    platform::lock const held(mutex_);
    if (rotation_.get() != nullptr) rotation_->rotated.release(paths);
  }

  TRACELET_DETAIL_COLD checked_status write_trace(write_request const& request,
                                                  path_list& finished) override {
    if (rotation_.get() == nullptr || request.why == write_reason::dump)
      return exporter::write_trace(request, finished);
    if (!request.writes()) {
      rotation_->restart();
      return exporter::write_trace(request, finished);
    }
    finished.waiting = this;
    checked_status result;
    while (result && rotation_->is_full()) result = rotation_->write(false);
    if (result) result = rotation_->write(true);
    warn_of_drops(rotation_->dropped);
    rotation_->rotated.announce(finished);
    return result;
  }

  TRACELET_DETAIL_COLD void on_partial(write_request const& request,
                                       status const& written) noexcept override {
    stays_ = request.why == write_reason::final;
    say({path_of(written),
         TRACELET_DETAIL_TEXT(
             " is partial: no viewer opens more than its newest 256 MiB of events. "
             "The commands read them all from "),
         file_.path});
  }

  // A removed file keeps its room on the disk while any of it is mapped, and threads may still be
  // recording. So the log's room is given back apart: at once if it is more than memory would have
  // held, and otherwise at exit, since a dump may still want it.

  TRACELET_DETAIL_COLD void on_finished() noexcept override {
    if (stays_) {
      file_.header()->state = journal_state::finished;
      return;
    }
    name_.remove();
    if (file_.size() > memory_limit) clear_log();
  }

  TRACELET_DETAIL_COLD void on_exit(bool has_finished) noexcept override {
    if (!has_finished) {
      if (is_crash_proof_) say({TRACELET_DETAIL_TEXT("the events stay in "), file_.path});
      return;
    }
    if (!stays_) clear_log();
    trace_buffer::locked const held = parts_.buffer->lock();
    file_.forget();
  }

  TRACELET_DETAIL_COLD void clear_log() noexcept {
    trace_buffer::locked const chunks = parts_.buffer->lock();
    if (chunks->log != nullptr) log_.clear(*chunks);
  }

  journal_file file_;
  journal_name name_{parts_, file_};
  chunk_journal log_;
  std::size_t ring_size_ = 0;  // of `storage::mapped`, if that is in the file
  bool has_tried_ = false, stays_ = false;

  rotation_rule rule_;
  per_process<journal_parts> rotation_;
  writer_thread writer_{parts_, *this};
  int said_code_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
