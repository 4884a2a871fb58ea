#pragma once

#include <tracelet/chunks/trace_buffer.hpp>
#include <tracelet/platform/signals/listener.hpp>
#include <tracelet/record/backend.hpp>
#include <tracelet/runtime/export/exporter.hpp>
#include <tracelet/runtime/files/file_namer.hpp>
#include <tracelet/runtime/flush_hooks.hpp>
#include <tracelet/runtime/inside_tracer.hpp>
#include <tracelet/runtime/steering/steering.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// All that a tracer does out of line. It marks the thread as inside the tracer, and hands each
/// call to the part whose job it is.
///
/// Each part has its own lock. The exporter's is held for a whole write, and is taken first. The
/// others' are short, and only a fork holds several of them.
class engine final : public backend, platform::signal_listener {
 public:
  TRACELET_DETAIL_COLD explicit engine(blueprint const& plan) noexcept
      : plan_(with_reliable_clock(plan)),
        buffer_(plan_),
        steering_(plan_),
        files_(plan_, buffer_, steering_),
        exporter_(plan_.storage.make_exporter(exporter_memory_,
                                              {&plan_, &buffer_, &steering_, &files_})) {}

  TRACELET_DETAIL_LIGHT claimed claim(site_ref site, std::size_t size) noexcept override {
    thread_locals const& thread = locals();
    if (thread.busy) return {};
    // Inline code leaves the budget overdrawn if that is why it came here.
    if (thread.own != nullptr && thread.own->budget < 0) {
      thread.own->budget += static_cast<std::ptrdiff_t>(size);
    }
    thread_block* const block = make_room(thread.own, site, size + sizeof(record));
    if (block == nullptr) {
      buffer_.count_drop(thread.own);
      return {};
    }
    // Only now, so that the time of a refill is not the span's.
    platform::split_ticks const now = platform::split(plan_.clock.now());
    enter_epoch(*block, now.high);
    block->budget -= static_cast<std::ptrdiff_t>(size);
    return {block, {now.low, platform::load_relaxed(site.words->head)}};
  }

  TRACELET_DETAIL_LIGHT claimed judge_and_claim(site_ref site, std::size_t size) noexcept override {
    std::uint32_t verdict = platform::load_acquire(site.words->verdict);
    // An overdrawn budget means that the site has passed, and `claim` must make that good.
    bool const has_passed =
        locals().fast->budget < 0 || verdict == platform::load_relaxed(*plan_.owner.gate);
    if (has_passed) return claim(site, size);
    std::string_view const name = site.description + site_name_offset;
    bool const passes = judge(verdict, name, name.data() + name.size() + 1);
    claimed const space = passes ? claim(site, size) : claimed{};
    if (!passes || platform::load_acquire(site.words->head) != 0) {
      platform::store_release(site.words->verdict, verdict);
    }
    return space;
  }

  bool is_own(thread_block const* block) noexcept override { return block == locals().own; }

  TRACELET_DETAIL_LIGHT void end_slowly(thread_block& origin, record begin) noexcept override {
    if (origin.is_inherited != 0) return;
    thread_locals const& thread = locals();
    bool const is_own = &origin == thread.own;
    bool const is_scope = scope_hash_in(begin) != 0;
    bool const is_in_turn = is_own && is_innermost(origin, begin);
    // A stray's end names its span, and may have no room set aside.
    thread_block* block =
        is_in_turn || thread.busy ? nullptr : make_room(thread.own, {}, span_end_size);
    bool const has_target = block != nullptr || !is_scope;
    if (!is_own) {
      note_moved(origin, begin);
      begin = foreign_target_of(begin, origin.tag);
    } else if (forget_open(origin, begin)) {
      block = &origin;
    }
    if (block == nullptr) return buffer_.count_drop(thread.own);
    if (!is_own) platform::store_relaxed(block->has_strays, 1);
    platform::split_ticks const now = platform::split(plan_.clock.now());
    block->budget -= static_cast<std::ptrdiff_t>(has_target ? span_end_size : scope_end_size);
    append_end(*block, {now.low, now.high ^ (is_own ? scope_hash_in(begin) : 0)},
               has_target ? &begin : nullptr);
  }

  TRACELET_DETAIL_COLD bool judge(std::uint32_t& verdict, std::string_view name,
                                  std::string_view category) noexcept override {
    verdicts known;
    bool const passes = judge(known, name, category, nullptr);
    if (known.category != unjudged) {
      platform::store_relaxed(verdict, gate_of(known.category) + (passes ? 0 : 1));
    }
    return passes;
  }
  TRACELET_DETAIL_LIGHT bool judge(verdicts& known, std::string_view name,
                                   std::string_view category,
                                   std::int64_t const* id) noexcept override {
    return steering_.judge(known, name, category, id);
  }

  TRACELET_DETAIL_COLD checked_status dump(std::string_view path,
                                           byte_sink* sink) noexcept override {
    run_hooks();
    return exporter_->write({write_reason::dump, path, sink});
  }

  TRACELET_DETAIL_COLD checked_status shutdown() noexcept override {
    if (locals().busy) return status_of(EDEADLK);
    run_hooks();
    bool const is_in_window = steering_.close();
    {
      inside_tracer const inside(plan_);
      buffer_.close();
      exporter_->on_close();
    }
    return exporter_->write({is_in_window ? write_reason::final : write_reason::discard});
  }

  TRACELET_DETAIL_COLD checked_status handle_signals() noexcept override {
    inside_tracer const inside(plan_);
    return status_of(listen());
  }

  TRACELET_DETAIL_COLD void end_thread(void* value) noexcept override {
    inside_tracer const inside(plan_);
    buffer_.end_thread(value);
  }

  TRACELET_DETAIL_COLD void at_exit() noexcept override {
    if (locals().busy) return;
    // A `shutdown` that fails says so, and is not tried again.
    if (!steering_.is_closed()) static_cast<void>(shutdown());
    leave();
    exporter_->at_exit();
    buffer_.stop_watching_threads();
  }

  // A fork waits for the short locks, but not for a write: the child just forgets that.
  TRACELET_DETAIL_COLD void before_fork() noexcept override {
    buffer_.start_clock();  // a shared start tells the commands that the two are one run
    steering_.before_fork();
    files_.before_fork();
    buffer_.before_fork();
    // The host's own fork handlers run before the locks are free again, and may be traced.
    thread_locals& thread = locals();
    forking_thread_ = thread;
    thread.busy = true;
    thread.use(&no_block);
    exporter_->before_fork();
  }

  TRACELET_DETAIL_COLD void after_fork(bool in_child) noexcept override {
    if (in_child) {
      hooks_.forget();
      plan_.owner.home->is_ready = true;  // the thread that was about to say so may be gone
      for (block_cache_entry& other : plan_.owner.cache->entries) {
        if (&other != forking_thread_.cache_entry) other.thread = 0;
      }
      // The spans that are open stay the parent's, which would otherwise count twice.
      thread_locals& thread = locals();
      thread_block const* const forking = std::exchange(thread.own, nullptr);
      bool const can_record = exporter_->leave_parent();
      if (can_record) buffer_.leave_parent(forking);
      exporter_->restart();
      thread.busy = forking_thread_.busy || !can_record;
    } else {
      exporter_->in_parent();
      (locals() = forking_thread_).use(forking_thread_.fast);
    }
    buffer_.after_fork();
    files_.after_fork(in_child);
    steering_.after_fork(in_child);
    if (in_child) signal_listener::in_child();
  }

  /// The last step of opening, when other threads can call this object.
  TRACELET_DETAIL_COLD void read_settings() noexcept {
    if (plan_.ignores_environment) return;
    enlist();
    wants_fallback_signals_ = is_word(trim(platform::setting("TRACELET_SIGNALS")), "auto");
    if (!wants_fallback_signals_ && switch_setting("TRACELET_SIGNALS", false)) take_signals();
  }

 private:
  friend class engine_services;

  TRACELET_DETAIL_COLD static blueprint with_reliable_clock(blueprint plan) noexcept {
    if (plan.clock.is_counter && !platform::counter_is_reliable()) {
      plan.clock = {&platform::steady_ns, "steady", 1e9, false, false};
    }
    return plan;
  }

  /// No caller sees a result, so it is said.
  TRACELET_DETAIL_COLD void answer(platform::signal_request request) noexcept override {
    if (steering_.is_closed() && request != platform::signal_request::end) return;
    if (request == platform::signal_request::end) {
      static_cast<void>(shutdown());  // it says what it wrote, or why not
    } else if (request == platform::signal_request::dump) {
      checked_status const result = dump({}, nullptr);
      if (result && !path_of(result).empty())
        say({TRACELET_DETAIL_TEXT("wrote "), path_of(result)});
    } else if (plan_.filter.is_switched) {
      say({TRACELET_DETAIL_TEXT("recording is "), steering_.flip_switch() ? "on" : "off"});
    }
  }

  TRACELET_DETAIL_COLD void take_signals() noexcept {
    say_failure(TRACELET_DETAIL_TEXT("TRACELET_SIGNALS is ignored: "), handle_signals());
  }

  TRACELET_DETAIL_COLD void run_hooks() noexcept {
    if (!locals().busy && !steering_.is_closed()) hooks_.run(locals());
  }

  thread_locals& locals() const noexcept { return plan_.owner.locals(); }

  /// This thread's block, with `size` bytes free and the site, if any, registered. Or null.
  TRACELET_DETAIL_LIGHT thread_block* make_room(thread_block* own, site_ref site,
                                                std::size_t size) noexcept {
    if (own != nullptr) {
      // A full storage is not asked again until something has changed, so a drop takes no lock.
      if (buffer_.is_still_full_for(*own)) return nullptr;
      if (has_room(*own, size) && is_registered(site) && exporter_->has_started()) return own;
    }
    inside_tracer const inside(plan_);
    // Before its first chunk a thread has no span that could be blamed.
    bool const is_timed = plan_.storage.plan.has_log && own != nullptr && own->last != nullptr;
    std::uint64_t const began = is_timed ? plan_.clock.now() : 0;
    if (!exporter_->has_started() && !exporter_->start() && wants_fallback_signals_) take_signals();
    for (std::uint64_t waited_at = 0;; exporter_->drain_now()) {
      trace_buffer::allocation const found = buffer_.make_room(site, size, waited_at);
      if (found.is_new_chunk) exporter_->on_refill(found.should_drain);
      if (found.block != nullptr && is_timed) return buffer_.show_delay(*found.block, began, size);
      if (found.block != nullptr || !found.should_drain) return found.block;
    }
  }

  blueprint const plan_;
  trace_buffer buffer_;
  steering steering_;
  file_namer files_;
  flush_hooks hooks_;
  bool has_said_late_ = false, wants_fallback_signals_ = false;
  alignas(std::max_align_t) std::byte exporter_memory_[exporter_size_limit];
  exporter* exporter_;  // of the class that the storage needs

  thread_locals forking_thread_;  // between the fork handlers
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
