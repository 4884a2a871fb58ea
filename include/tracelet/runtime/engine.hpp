#pragma once

#include <tracelet/record/backend.hpp>
#include <tracelet/runtime/files/file_namer.hpp>
#include <tracelet/runtime/inside_tracer.hpp>
#include <tracelet/runtime/keep/keeper.hpp>
#include <tracelet/runtime/steering/steering.hpp>
#include <tracelet/store/trace_store.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// All that a tracer does out of line. It marks the thread as inside the tracer, and hands each
/// call to the part whose job it is.
///
/// Each part has its own lock. The keeper's is held for a whole write, and is taken first. The
/// others' are short, and only a fork holds several of them.
class engine final : public backend {
 public:
  TRACELET_DETAIL_COLD explicit engine(blueprint const& plan) noexcept
      : plan_(with_reliable_clock(plan)),
        store_(plan_),
        steering_(plan_),
        files_(plan_, store_, steering_),
        keeper_(plan_.storage.make_keeper(keeper_room_, {&plan_, &store_, &steering_, &files_})) {}

  TRACELET_DETAIL_LIGHT claimed claim(site_ref site, std::size_t size) noexcept override {
    thread_locals const& thread = locals();
    if (thread.busy) return {};
    // Inline code leaves the budget overdrawn if that is why it came here.
    if (thread.own != nullptr && thread.own->budget < 0) {
      thread.own->budget += static_cast<std::ptrdiff_t>(size);
    }
    thread_block* const block = make_room(thread.own, site, size + sizeof(record));
    if (block == nullptr) {
      store_.count_drop(thread.own);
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
    bool const has_passed = locals().fast->budget < 0 ||
                            (verdict != 0 && verdict == platform::load_relaxed(*plan_.owner.gate));
    if (has_passed) return claim(site, size);
    std::string_view const name = site.description + site_name_offset;
    bool const passes = judge(verdict, name, name.data() + name.size() + 1);
    claimed const room = passes ? claim(site, size) : claimed{};
    if (!passes || platform::load_acquire(site.words->head) != 0) {
      platform::store_release(site.words->verdict, verdict);
    }
    return room;
  }

  bool is_own(thread_block const* block) noexcept override { return block == locals().own; }

  TRACELET_DETAIL_LIGHT void end_slowly(thread_block* block,
                                        record const* target) noexcept override {
    thread_block* const own = locals().own;
    if (block != own) return store_.count_drop(own);
    append_end(*block, platform::split(plan_.clock.now()), target, plan_.storage.plan.is_pool());
  }

  async_slot* open_async(claimed room, std::size_t size) noexcept override {
    async_slot* slot = find_free_slot(*room.block);
    if (slot == nullptr) slot = grow_slots(*room.block);
    if (slot != nullptr) {
      fill_slot(*slot, *room.block, room.start);
    } else {
      room.block->budget += static_cast<std::ptrdiff_t>(size);
      store_.count_drop(room.block);
    }
    return slot;
  }

  void end_async(async_slot* slot) noexcept override {
    std::uint64_t const ticks = plan_.clock.now();
    thread_locals const& thread = locals();
    if (thread_block* const block =
            thread.busy ? nullptr : make_room(thread.own, {}, sizeof(async_end))) {
      append_async_end(*block, *slot, ticks);
    } else {
      store_.strand(*slot, ticks);
    }
  }

  TRACELET_DETAIL_COLD std::uint64_t now() noexcept override {
    if (inside_tracer const inside(plan_); !inside.is_reentered()) store_.start_clock();
    return plan_.clock.now();
  }

  TRACELET_DETAIL_COLD bool judge(std::uint32_t& verdict, std::string_view name,
                                  std::string_view category) noexcept override {
    return steering_.judge(verdict, true, name, category, nullptr);
  }
  bool judge(std::uint32_t& verdict, label name, std::string_view category) noexcept override {
    std::int64_t const* const id = name.has_id() ? &name.id : nullptr;
    return steering_.judge(verdict, false, name.text.view(), category, id);
  }

  tensor_detail tensor_setting() noexcept override { return steering_.tensors().wanted(); }
  TRACELET_DETAIL_COLD std::uint64_t admit_tensor(std::uint64_t size) noexcept override {
    return steering_.tensors().admit(size, !plan_.storage.plan.is_ring());
  }
  TRACELET_DETAIL_COLD void set_tensor_detail(tensor_detail wanted,
                                              std::uint64_t budget) noexcept override {
    steering_.tensors().set(wanted, budget);
  }

  bool recording() noexcept override { return steering_.is_open(); }
  TRACELET_DETAIL_COLD void set_switch(bool on) noexcept override { steering_.set_switch(on); }
  TRACELET_DETAIL_COLD checked_status set_filter(std::string_view patterns) noexcept override {
    return steering_.set_filter(patterns);
  }
  TRACELET_DETAIL_COLD checked_status set_schedule(std::string_view text) noexcept override {
    return steering_.set_schedule(text);
  }

  TRACELET_DETAIL_COLD std::int64_t step() noexcept override {
    if (locals().busy) return -1;
    // Without a schedule a step does not wait for a write.
    std::int64_t number = steering_.step_unless_scheduled();
    if (number < 0) number = keeper_->step_schedule();
    return steering_.is_open() ? number : -1;
  }

  TRACELET_DETAIL_COLD void name_thread(std::string_view name) noexcept override {
    if (inside_tracer const inside(plan_); !inside.is_reentered()) store_.name_thread(name);
  }

  TRACELET_DETAIL_COLD void set_metadata(field const& fact) noexcept override {
    steering_.configure();
    if (inside_tracer const inside(plan_); !inside.is_reentered()) store_.set_metadata(fact);
  }

  TRACELET_DETAIL_COLD void set_output(std::string_view pattern) noexcept override {
    steering_.configure();
    if (files_.set_pattern(pattern)) keeper_->on_new_output();
  }

  TRACELET_DETAIL_COLD void on_file(file_callback* callback) noexcept override {
    files_.set_callback(callback);
  }

  TRACELET_DETAIL_COLD checked_status reserve(std::size_t bytes) noexcept override {
    steering_.configure();
    inside_tracer const inside(plan_);
    if (inside.is_reentered()) return status_of(EDEADLK);
    keeper_->before_reserve();
    return status_of(store_.lock()->supply.prefault(bytes) ? 0 : ENOMEM);
  }

  TRACELET_DETAIL_COLD checked_status dump(std::string_view path,
                                           byte_sink* sink) noexcept override {
    return keeper_->write({write_reason::dump, path, sink});
  }

  TRACELET_DETAIL_COLD void discard() noexcept override {
    keeper_->write_or_say(write_reason::discard);
  }

  TRACELET_DETAIL_COLD checked_status shutdown() noexcept override {
    if (locals().busy) return status_of(EDEADLK);
    bool const is_in_window = steering_.close();
    {
      inside_tracer const inside(plan_);
      store_.close();
      keeper_->on_close();
    }
    return keeper_->write({is_in_window ? write_reason::final : write_reason::discard});
  }

  TRACELET_DETAIL_COLD void read_totals(add_totals add, void* rows, bool reset) override {
    keeper_->read_totals(add, rows, reset);
  }

  TRACELET_DETAIL_COLD void end_thread(void* value) noexcept override {
    inside_tracer const inside(plan_);
    store_.end_thread(value);
  }

  TRACELET_DETAIL_COLD void at_exit() noexcept override {
    if (locals().busy) return;
    // A `shutdown` that fails says so, and is not tried again.
    if (!steering_.is_closed()) static_cast<void>(shutdown());
    // Another thread may be in `shutdown`, and the process must not end under it.
    keeper_->wait_for_write();
    store_.stop_watching_threads();
  }

  // A fork waits for the short locks, but not for a write: the child just forgets that.
  TRACELET_DETAIL_COLD void before_fork() noexcept override {
    steering_.before_fork();
    files_.before_fork();
    chunk_store& chunks = store_.before_fork();
    // The host's own fork handlers run before the locks are free again, and may be traced.
    forking_thread_ = locals();
    locals() = {.own = forking_thread_.own, .busy = true};
    keeper_->before_fork(chunks);
  }

  TRACELET_DETAIL_COLD void after_fork(bool in_child) noexcept override {
    if (in_child) {
      plan_.owner.home->is_ready = true;  // the thread that was about to say so may be gone
      if (keeper_->leave_parent()) {
        keeper_->restart(store_.leave_parent(forking_thread_.own));
      } else {
        // The child must not record at all. Its open spans' ends go nowhere.
        forking_thread_ = {.busy = true};
      }
    }
    locals() = forking_thread_;
    store_.after_fork();
    files_.after_fork(in_child);
    steering_.after_fork(in_child);
  }

  // These are not virtual, so that only a program that names them has their code.

  runtime_site* find_site(site_view const& key) noexcept {
    if (runtime_site* const known = store_.sites().find(key)) return known;
    inside_tracer const inside(plan_);
    return store_.add_site(key);
  }
  runtime_site* find_name_at(char const* address) noexcept {
    return store_.sites().find_name_at(address);
  }
  void count_drop() noexcept { store_.count_drop(locals().own); }

 private:
  TRACELET_DETAIL_COLD static blueprint with_reliable_clock(blueprint plan) noexcept {
    if (plan.clock.is_counter && !platform::counter_is_reliable()) {
      plan.clock = {&platform::steady_ns, "steady", 1e9, false, false};
    }
    return plan;
  }

  thread_locals& locals() const noexcept { return plan_.owner.locals(); }

  /// This thread's block, with `size` bytes free and the site, if any, registered. Or null.
  TRACELET_DETAIL_LIGHT thread_block* make_room(thread_block* own, site_ref site,
                                                std::size_t size) noexcept {
    if (own != nullptr) {
      // A full storage is not asked again until something has changed, so a drop takes no lock.
      if (store_.is_still_full_for(*own)) return nullptr;
      if (has_room(*own, size) && is_registered(site) && keeper_->has_started()) return own;
    }
    inside_tracer const inside(plan_);
    if (!keeper_->has_started()) keeper_->start();
    for (std::uint64_t waited_at = 0;; keeper_->drain_now()) {
      trace_store::room const found = store_.make_room(site, size, waited_at);
      if (found.is_new_chunk) keeper_->on_refill(found.should_drain);
      if (found.block != nullptr || !found.should_drain) return found.block;
    }
  }

  TRACELET_DETAIL_COLD async_slot* grow_slots(thread_block& block) noexcept {
    inside_tracer const inside(plan_);
    add_slots(block, store_.lock()->entries);
    return find_free_slot(block);
  }

  blueprint const plan_;
  trace_store store_;
  steering steering_;
  file_namer files_;
  alignas(std::max_align_t) std::byte keeper_room_[keeper_room];
  keeper* keeper_;  // of the class that the storage needs

  thread_locals forking_thread_;  // between the fork handlers
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
