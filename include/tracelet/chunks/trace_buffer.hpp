#pragma once

#include <tracelet/chunks/async_slots.hpp>
#include <tracelet/chunks/chunk_manager.hpp>
#include <tracelet/chunks/site_table.hpp>
#include <tracelet/chunks/take_snapshot.hpp>
#include <tracelet/io/say.hpp>
#include <tracelet/platform/process.hpp>
#include <tracelet/platform/thread.hpp>
#include <tracelet/platform/thread_end.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The engine's part that holds the events: a `chunk_manager` behind a lock, which is never held
/// for long. Callers are inside the tracer.
class trace_buffer {
 public:
  /// The chunk manager, for as long as this holds the lock.
  class locked : platform::lock {
   public:
    explicit locked(trace_buffer& owner) noexcept : lock(owner.mutex_), chunks_(&owner.chunks_) {}
    chunk_manager* operator->() const noexcept { return chunks_; }
    chunk_manager& operator*() const noexcept { return *chunks_; }

   private:
    chunk_manager* chunks_;
  };

  /// What `make_room` came to.
  struct allocation {
    thread_block* block = nullptr;  // null if there is no room
    bool is_new_chunk = false;
    bool should_drain = false;  // without a block: drain now, and ask again
  };

  TRACELET_DETAIL_COLD explicit trace_buffer(blueprint const& plan) noexcept
      : plan_(&plan),
        areas_(plan.storage.make()),
        chunks_(plan, areas_.catalog),
        thread_end_(plan.owner.end_thread) {}

  [[nodiscard]] locked lock() noexcept { return locked(*this); }

  // These need no lock.

  /// Its times, rank and pid do not change once the clock has started.
  trace_root const& root() const noexcept { return chunks_.entries.root(); }
  std::span<std::byte> scratch_area() const noexcept { return areas_.scratch; }
  double ticks_per_ns() const noexcept { return chunks_.clock.ticks_per_ns(); }
  site_table& sites() noexcept { return sites_; }
  /// Counts the async spans that ended in their slots.
  std::uint64_t stranded_ends() const noexcept { return platform::load_relaxed(stranded_ends_); }

  bool is_still_full_for(thread_block const& block) const noexcept {
    return block.starved_at == chunks_.releases();
  }

  /// `own` is this thread's block, if it has one.
  void count_drop(thread_block* own, std::uint64_t count = 1) noexcept {
    if (own != nullptr) {
      platform::store_relaxed(own->dropped, own->dropped + count);
    } else {
      platform::add_to(chunks_.entries.root().dropped, count);
    }
  }

  /// Ends an async span in its slot, for lack of room in a chunk.
  void strand(async_slot& slot, std::uint64_t ticks) noexcept {
    platform::store_release(slot.stranded_end, ticks | ticks_present);
    platform::add_to(stranded_ends_, 1);
  }

  /// Makes this moment the trace's start, unless it has one.
  TRACELET_DETAIL_COLD void start_clock() noexcept {
    platform::lock const held(mutex_);
    if (!std::exchange(clock_started_, true)) begin_trace();
  }

  /// The same for the tracer's first use, or for `ticks` if that is earlier.
  TRACELET_DETAIL_INLINE void start_clock_by(std::uint64_t ticks) noexcept {
    platform::lock const held(mutex_);
    if (std::exchange(clock_started_, true)) return;
    begin_trace();
    chunks_.clock.backdate(chunks_.entries.root(), ticks);
  }

  /// Registers this thread and the site, if any, and finds `size` bytes for them. `waited_at`
  /// starts as 0, and lasts while the caller drains and asks again.
  TRACELET_DETAIL_COLD allocation make_room(site_ref site, std::size_t size,
                                            std::uint64_t& waited_at) noexcept {
    storage_plan const& plan = plan_->storage.plan;
    platform::lock const held(mutex_);
    thread_block* const block = own_block();
    if (block == nullptr || !register_site(site)) return {};
    if (has_room(*block, size)) return {block};
    // Not at its first event: that may be a `free` by the C library, after all hooks have run.
    if (block->last != nullptr && block->last->size >= kibibyte)
      plan_->owner.locals().enter_cache(*plan_->owner.cache);
    if (!chunks_.make_fit(*block, size)) return {};
    if (!is_closed_ && chunks_.refill(*block, size)) {
      block->starved_at = 0;
      if (plan.in_file) chunks_.calibrate();  // a journal must be readable as it stands
      return {block, true, plan.is_drained() && plan_->storage.should_drain(chunks_.state())};
    }
    // Only as long as waiting frees chunks: a writer that is stuck must not hang the host.
    if (plan.waits && !is_closed_ && chunks_.may_hold_chunk(*block) &&
        waited_at != chunks_.releases()) {
      waited_at = chunks_.releases();
      return {.should_drain = true};
    }
    // No smaller event slips in after a larger was dropped, so what is kept has no holes. But one
    // outsize event says little about the room for others.
    if (plan.is_pool() || plan.has_log || size < 256) {
      block->starved_at = chunks_.releases();
      block->epoch = no_epoch;
    }
    return {};
  }

  /// Records the time since `began` as the tracer's own, if that was long. Returns the thread's
  /// block if it still has `size` bytes free.
  TRACELET_DETAIL_COLD thread_block* show_delay(thread_block& block, std::uint64_t began,
                                                std::size_t size) noexcept {
    constexpr double least_ns = 1e6;
    constexpr std::size_t span_size = 3 * sizeof(record);
    auto const ns_per_tick = std::bit_cast<double>(platform::load_relaxed(root().ns_per_tick));
    auto const ticks = static_cast<std::int64_t>(plan_->clock.now() - began);
    if (static_cast<double>(ticks) * ns_per_tick <= least_ns) return &block;
    static constexpr char description[] = "\x20\0\0\0s\0\0\0\0tracelet: journal\0tracelet";
    static_assert(sizeof description == 4 + 0x20);
    std::uint64_t waited_at = 0;
    if (make_room({&delay_site_, description, ""}, size + span_size, waited_at).block != nullptr)
      append_finished(block, delay_site_.head, began, plan_->clock.now());
    return has_room(block, size) ? &block : nullptr;
  }

  /// Null if there is no room. That is counted: as a name that was not interned, or as a dropped
  /// event.
  TRACELET_DETAIL_COLD runtime_site* add_site(site_view key) noexcept {
    char shortened[text_limit + ellipsis.size()];
    if (key.kind == site_kind::name && key.schema.size() > text_limit) {
      key.schema = {shortened, copy_parts(shortened, {cut_text(key.schema, text_limit), ellipsis})};
    }
    platform::lock const held(mutex_);
    // Only what a program can make without end is limited, and not its places in the source.
    bool const is_limited = key.line == 0 && key.file.empty();
    runtime_site* site = sites_.add(key, is_limited, chunks_.entries, plan_->owner.gate);
    if (site == nullptr && site_table::holds_name(key)) {
      count_name_not_interned();
      if (key.kind == site_kind::name) return nullptr;
      key.name = not_interned;
      site = sites_.add(key, false, chunks_.entries, plan_->owner.gate);
    }
    if (site == nullptr) count_drop(plan_->owner.locals().own);
    return site;
  }

  TRACELET_DETAIL_COLD void name_thread(std::string_view name) noexcept {
    platform::lock const held(mutex_);
    if (thread_block* const block = own_block()) set_name(*block, name);
  }

  /// False if no thread with that id has used the tracer.
  TRACELET_DETAIL_COLD bool name_other_thread(std::uint32_t tid, std::string_view name) noexcept {
    platform::lock const held(mutex_);
    thread_block* block = chunks_.threads();
    while (block != nullptr && block->tid != tid) block = block->next;
    if (block != nullptr) set_name(*block, name);
    return block != nullptr;
  }

  TRACELET_DETAIL_COLD void register_thread() noexcept {
    platform::lock const held(mutex_);
    own_block();
  }

  TRACELET_DETAIL_COLD void end_thread(void* hook_value) noexcept {
    thread_locals& locals = plan_->owner.locals();
    platform::lock const held(mutex_);
    locals.leave_cache();
    auto* const block = static_cast<thread_block*>(thread_end_.armed_value(hook_value));
    if (block == nullptr || block->is_inherited != 0) return;
    if (locals.own == block) locals.own = nullptr;
    chunks_.retire(*block);
  }

  /// Under the lock, so that no thread is being registered meanwhile.
  TRACELET_DETAIL_INLINE void stop_watching_threads() noexcept {
    platform::lock const held(mutex_);
    thread_end_.close();
  }

  TRACELET_DETAIL_COLD void set_metadata(field const& fact) noexcept {
    platform::lock const held(mutex_);
    if (!chunks_.entries.set_fact(fact, true)) {
      say({TRACELET_DETAIL_TEXT("no room for the metadata "), fact.key});
    }
  }

  /// No thread gets another chunk.
  TRACELET_DETAIL_INLINE void close() noexcept {
    platform::lock const held(mutex_);
    if (!std::exchange(is_closed_, true) && plan_->storage.on_close != nullptr) {
      plan_->storage.on_close();
    }
  }

  /// One snapshot at a time may be taken and used, and a journal's until `let_go`. `with_slots` may
  /// be false if open async spans do not matter yet.
  TRACELET_DETAIL_COLD void take(snapshot& into, bool with_slots) noexcept {
    storage_plan const& plan = plan_->storage.plan;
    into.clear();
    if (plan.is_ring()) {
      // Page faults take longer than the copies, so they are taken with no lock held.
      std::size_t const in_use = lock()->state().in_use;
      std::byte* const copies = into.copies.extend(plan.pool_bytes());
      if (copies == nullptr) return;
      platform::touch_pages(copies, in_use * plan.largest_chunk);
    }
    note_chunks(*lock(), with_slots, into);
    for (segment& s : into.segments) {
      if (!plan.overwrites() || !s.is_in_use) continue;
      platform::lock const held(mutex_);
      copy_segment(s, into);
    }
  }

  TRACELET_DETAIL_COLD void let_go() noexcept {
    platform::lock const held(mutex_);
    if (chunks_.log != nullptr) chunks_.log->let_go();
    chunks_.note_release();
  }

  /// Takes what `taken` holds out of the trace buffer.
  TRACELET_DETAIL_INLINE void consume(snapshot const& taken, bool keeps_open = false) noexcept {
    consume_snapshot(*lock(), taken, keeps_open);
  }

  /// Ends a file of the run behind `taken`, so that the next does not count its losses again.
  TRACELET_DETAIL_COLD void cut_behind(snapshot& taken, bool keeps_open) noexcept {
    platform::lock const held(mutex_);
    chunks_.entries.set_fact(integer_field(since_key, taken.to_ns(taken.first_ticks)), false);
    trace_root& root = chunks_.entries.root();
    platform::add_to(root.dropped, 0 - std::exchange(taken.totals.dropped, 0));
    root.cleared_ticks = taken.first_ticks | ticks_present;
    if (!keeps_open) platform::store_relaxed(root.cut_ticks, taken.first_ticks | ticks_present);
  }

  void before_fork() noexcept { mutex_.lock(); }
  /// Between the fork handlers, which hold the lock.
  chunk_manager& during_fork() noexcept { return chunks_; }

  /// In a forked child, before `after_fork`. The thread that forked keeps its name.
  TRACELET_DETAIL_COLD void leave_parent(thread_block const* forking) noexcept {
    chunks_.leave_parent();
    chunks_.entries.root().pid = platform::process_id();
    chunks_.entries.root().cut_ticks = plan_->clock.now() | ticks_present;
    if (plan_->storage.on_fork != nullptr) plan_->storage.on_fork();
    if (forking == nullptr || forking->name_size == 0) return;
    if (thread_block* const own = own_block()) set_name(*own, {forking->name, forking->name_size});
  }

  void after_fork() noexcept { mutex_.unlock(); }

 private:
  TRACELET_DETAIL_COLD void begin_trace() noexcept {
    char text[256];
    add_fact("program", platform::program_name(text));
    add_fact("host", platform::host_name(text));
    add_fact("version", TRACELET_VERSION);
    add_fact("clock", plan_->clock.name);
    trace_root& root = chunks_.entries.root();
    root.pid = platform::process_id();
    root.rank = read_rank();
    chunks_.clock.start(root);
  }

  void count_name_not_interned() noexcept {
    chunks_.entries.set_fact(
        {field_kind::unsigned_integer, "names_not_interned", ++names_not_interned_}, false);
    if (names_not_interned_ != 1) return;
    say({TRACELET_DETAIL_TEXT("no room to intern more names; their events are called "),
         not_interned});
  }

  TRACELET_DETAIL_COLD void add_fact(char const* key, std::string_view text) noexcept {
    chunks_.entries.set_fact(text_field(key, text), false);
  }

  TRACELET_DETAIL_COLD static std::int64_t read_rank() noexcept {
    for (char const* const name : {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}) {
      std::string_view const text = trim(platform::setting(name));
      if (std::int64_t rank = 0; parse_count(text, rank)) return rank;
      if (!text.empty()) say({name, "=", text, TRACELET_DETAIL_TEXT(" is ignored: it is no rank")});
    }
    return -1;
  }

  TRACELET_DETAIL_COLD bool register_site(site_ref site) noexcept {
    if (site.words == nullptr || is_registered(site)) return true;
    site_entry* const entry = chunks_.entries.add_site(site);
    if (entry == nullptr) return false;
    site_view const view = view_entry(*entry);
    std::uint32_t const scope_hash =
        view.kind == site_kind::scope ? hash_scope(view.name, view.line) : 0;
    platform::store_release(site.words->head, head_of(entry->id, scope_hash));
    return true;
  }

  /// Null if there is no memory for one.
  TRACELET_DETAIL_COLD thread_block* own_block() noexcept {
    thread_locals& locals = plan_->owner.locals();
    thread_block*& own = locals.own;
    if (own != nullptr) return own;
    own = chunks_.add_thread(platform::thread_id());
    if (own == nullptr) return nullptr;
    locals.is_watched = thread_end_.arm(own);
    // A thread that was given no name inherits the program's, which says nothing.
    char name[64];
    char program[256];
    std::string_view const given = platform::thread_name(name);
    if (!is_same_text(given, cut_text(platform::program_name(program), 15))) set_name(*own, given);
    return own;
  }

  TRACELET_DETAIL_COLD static void set_name(thread_block& block, std::string_view name) noexcept {
    bool const fits = name.size() <= thread_name_limit;
    if (!fits) name = cut_text(name, thread_name_limit - ellipsis.size());
    block.name_size =
        static_cast<std::uint32_t>(copy_parts(block.name, {name, fits ? "" : ellipsis}));
  }

  blueprint const* plan_;
  static_areas areas_;
  platform::shared_u64 stranded_ends_ = 0;

  platform::mutex mutex_;
  chunk_manager chunks_;
  site_table sites_;
  site_words delay_site_;
  std::uint64_t names_not_interned_ = 0;
  platform::thread_end_hook thread_end_;
  bool clock_started_ = false, is_closed_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
