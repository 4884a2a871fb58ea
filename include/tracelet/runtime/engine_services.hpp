#pragma once

#include <tracelet/record/services.hpp>
#include <tracelet/runtime/engine.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Hands each request to the part of an engine whose job it is.
class engine_services final : public services {
 public:
  async_slot* open_async(backend& of, claimed space, std::size_t size) const noexcept override {
    async_slot* slot = find_free_slot(*space.block);
    if (slot == nullptr) slot = grow_slots(as_engine(of), *space.block);
    if (slot != nullptr) {
      fill_slot(*slot, *space.block, space.start);
    } else {
      space.block->budget += static_cast<std::ptrdiff_t>(size);
      as_engine(of).buffer_.count_drop(space.block);
    }
    return slot;
  }

  void end_async(backend& of, async_slot* slot) const noexcept override {
    if (platform::load_relaxed(slot->id) == 0) return;  // it is the parent's, of a fork
    engine& e = as_engine(of);
    std::uint64_t const ticks = e.plan_.clock.now();
    thread_locals const& thread = e.locals();
    if (thread_block* const block =
            thread.busy ? nullptr : e.make_room(thread.own, {}, sizeof(async_end))) {
      append_async_end(*block, *slot, ticks);
    } else {
      e.buffer_.strand(*slot, ticks);
    }
  }

  runtime_site* find_site(backend& of, site_view const& key) const noexcept override {
    engine& e = as_engine(of);
    if (runtime_site* const known = e.buffer_.sites().find(key)) return known;
    inside_tracer const inside(e.plan_);
    return e.buffer_.add_site(key);
  }

  runtime_site* find_name_at(backend& of, char const* address) const noexcept override {
    return as_engine(of).buffer_.sites().find_name_at(address);
  }

  TRACELET_DETAIL_COLD void count_drops(backend& of, std::uint64_t count) const noexcept override {
    as_engine(of).buffer_.count_drop(as_engine(of).locals().own, count);
  }

  bool was_ever_on(backend& of) const noexcept override {
    return as_engine(of).steering_.history().was_ever_on();
  }

  TRACELET_DETAIL_LIGHT bool judge_late(backend& of,
                                        late_span const& span) const noexcept override {
    engine& e = as_engine(of);
    auto const state = e.steering_.history().at([&](std::uint64_t ticks) {
      return span.begin_ns * e.buffer_.ticks_per_ns() <
             static_cast<double>(static_cast<std::int64_t>(ticks - span.ticks));
    });
    if (state == switch_history::state::off ||
        !e.steering_.matches(span.name, span.category, span.id))
      return false;
    if (state == switch_history::state::on && !e.steering_.is_closed()) return true;
    count_drops(of, 1);
    if (bool has_said = false; platform::compare_exchange(e.has_said_late_, has_said, true))
      say(
          {TRACELET_DETAIL_TEXT("spans of a track came too late for their file, and are dropped; "
                                "deliver them from a flush_hook")});
    return false;
  }

  TRACELET_DETAIL_COLD hook_entry* add_hook(backend& of, flush_call call) const noexcept override {
    hook_entry* const hook = as_engine(of).hooks_.add(call, as_engine(of).locals());
    if (hook == nullptr) say({TRACELET_DETAIL_TEXT("no memory for a flush_hook")});
    return hook;
  }

  TRACELET_DETAIL_COLD void say_hook_failure(backend& /*of*/,
                                             status const& failure) const noexcept override {
    say_failure(TRACELET_DETAIL_TEXT("a flush_hook failed: "), failure);
  }

  TRACELET_DETAIL_COLD void remove_hook(backend& of, hook_entry* hook) const noexcept override {
    flush_hooks::remove(*hook, !as_engine(of).steering_.is_closed(), as_engine(of).locals());
  }

  TRACELET_DETAIL_COLD std::uint64_t pair_clock(backend& of,
                                                std::uint64_t ticks) const noexcept override {
    engine& e = as_engine(of);
    if (!e.plan_.clock.is_inline) ticks = e.plan_.clock.now();
    if (inside_tracer const inside(e.plan_); !inside.is_reentered())
      e.buffer_.start_clock_by(ticks);
    return ticks;
  }

  TRACELET_DETAIL_COLD std::uint32_t thread_id(backend& of) const noexcept override {
    engine& e = as_engine(of);
    thread_locals& locals = e.locals();
    if (locals.own == nullptr) {
      if (inside_tracer const inside(e.plan_); !inside.is_reentered()) e.buffer_.register_thread();
    }
    if (locals.own == nullptr) return 0;
    // Inline code then finds the id. Like `no_block`, this one still sends every event out of line.
    if (locals.own->epoch == no_epoch && !locals.busy) locals.use(locals.own);
    return locals.own->tid;
  }

  tensor_detail tensor_setting(backend& of) const noexcept override {
    return as_engine(of).steering_.tensors().wanted();
  }

  TRACELET_DETAIL_COLD std::uint64_t admit_tensor(backend& of,
                                                  std::uint64_t size) const noexcept override {
    engine& e = as_engine(of);
    return e.steering_.tensors().admit(size, !e.plan_.storage.plan.is_ring());
  }

  TRACELET_DETAIL_COLD void watch_switch(backend& of,
                                         void (*watcher)() noexcept) const noexcept override {
    as_engine(of).steering_.watch(watcher);
  }

  TRACELET_DETAIL_COLD bool has_events(backend& of) const noexcept override {
    engine& e = as_engine(of);
    inside_tracer const inside(e.plan_);
    if (inside.is_reentered()) return false;
    auto const chunks = e.buffer_.lock();
    thread_block const* block = chunks->threads();
    while (block != nullptr && block->last == nullptr && block->last_logged == nullptr)
      block = block->next;
    return block != nullptr;
  }

  bool recording(backend& of) const noexcept override { return as_engine(of).steering_.is_open(); }

  TRACELET_DETAIL_COLD void set_switch(backend& of, bool on) const noexcept override {
    as_engine(of).steering_.set_switch(on);
  }

  TRACELET_DETAIL_COLD checked_status
  set_filter(backend& of, std::string_view patterns) const noexcept override {
    return as_engine(of).steering_.set_filter(patterns);
  }

  TRACELET_DETAIL_COLD checked_status set_schedule(backend& of,
                                                   std::string_view text) const noexcept override {
    return as_engine(of).steering_.set_schedule(text);
  }

  TRACELET_DETAIL_COLD std::int64_t step(backend& of) const noexcept override {
    engine& e = as_engine(of);
    if (e.locals().busy) return -1;
    // Without a schedule a step does not wait for a write.
    std::int64_t number = e.steering_.step_unless_scheduled();
    if (number < 0) {
      if (e.steering_.is_last_step_of_window()) e.run_hooks();
      number = e.exporter_->step_schedule();
    }
    platform::store_relaxed(of.present_step, static_cast<std::uint32_t>(number));
    return e.steering_.is_open() ? number : -1;
  }

  TRACELET_DETAIL_COLD void set_tensor_detail(backend& of, tensor_detail wanted,
                                              std::uint64_t budget) const noexcept override {
    as_engine(of).steering_.tensors().set(wanted, budget);
  }

  TRACELET_DETAIL_COLD void name_thread(backend& of,
                                        std::string_view name) const noexcept override {
    engine& e = as_engine(of);
    if (inside_tracer const inside(e.plan_); !inside.is_reentered()) e.buffer_.name_thread(name);
  }

  TRACELET_DETAIL_COLD bool name_other_thread(backend& of, std::uint32_t tid,
                                              std::string_view name) const noexcept override {
    engine& e = as_engine(of);
    inside_tracer const inside(e.plan_);
    return !inside.is_reentered() && e.buffer_.name_other_thread(tid, name);
  }

  TRACELET_DETAIL_COLD void set_metadata(backend& of, field const& fact) const noexcept override {
    engine& e = as_engine(of);
    e.steering_.configure();
    if (inside_tracer const inside(e.plan_); !inside.is_reentered()) e.buffer_.set_metadata(fact);
  }

  TRACELET_DETAIL_COLD void set_output(backend& of,
                                       std::string_view pattern) const noexcept override {
    engine& e = as_engine(of);
    e.steering_.configure();
    if (e.files_.set_pattern(pattern)) e.exporter_->on_new_output();
  }

  TRACELET_DETAIL_COLD void name_files_as_child(backend& of,
                                                std::uint32_t parent_pid) const noexcept override {
    engine& e = as_engine(of);
    e.files_.name_as_child();
    e.buffer_.lock()->entries.set_fact(worker_detail, false);
    if (parent_pid != 0)
      e.buffer_.lock()->entries.set_fact(integer_field(parent_key, parent_pid), false);
  }

  TRACELET_DETAIL_COLD void on_file(backend& of, file_callback* callback) const noexcept override {
    as_engine(of).files_.set_callback(callback);
  }

  TRACELET_DETAIL_COLD checked_status reserve(backend& of,
                                              std::size_t bytes) const noexcept override {
    engine& e = as_engine(of);
    e.steering_.configure();
    inside_tracer const inside(e.plan_);
    if (inside.is_reentered()) return status_of(EDEADLK);
    e.exporter_->before_reserve();
    return status_of(e.buffer_.lock()->prefault(bytes) ? 0 : ENOMEM);
  }

  TRACELET_DETAIL_COLD void clear(backend& of) const noexcept override {
    as_engine(of).run_hooks();
    as_engine(of).exporter_->write_or_say(write_reason::clear);
  }

  TRACELET_DETAIL_COLD void read_totals(backend& of, add_totals add, void* rows,
                                        bool reset) const override {
    as_engine(of).exporter_->read_totals(add, rows, reset);
  }

 private:
  TRACELET_DETAIL_INLINE static engine& as_engine(backend& of) noexcept {
    return static_cast<engine&>(of);
  }

  TRACELET_DETAIL_COLD static async_slot* grow_slots(engine& e, thread_block& block) noexcept {
    inside_tracer const inside(e.plan_);
    add_slots(block, e.buffer_.lock()->entries);
    return find_free_slot(block);
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
