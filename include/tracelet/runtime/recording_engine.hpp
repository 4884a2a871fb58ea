#pragma once

#include <tracelet/io/say.hpp>
#include <tracelet/platform/process.hpp>
#include <tracelet/record/backend.hpp>
#include <tracelet/runtime/inside_tracer.hpp>
#include <tracelet/runtime/setup.hpp>
#include <tracelet/store/async_slots.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The recorder's slow paths. There are two locks: `writing_` for all that goes out, and inside it
/// the store's, which is never held for long.
class recording_engine : public backend {
 public:
  TRACELET_DETAIL_NOINLINE claimed claim(site_ref site, std::size_t size) noexcept final {
    thread_locals const& locals = setup_.locals();
    if (locals.busy) return {};
    // Inline code leaves the budget overdrawn if that is why it came here.
    if (locals.own != nullptr && locals.own->budget < 0) {
      locals.own->budget += static_cast<std::ptrdiff_t>(size);
    }
    thread_block* const block = make_room(site, size + sizeof(record));
    if (block == nullptr) return count_drop(), claimed{};
    // Only now, so that the time of a refill is not the span's.
    platform::split_ticks const now = platform::split(timing_.clock.now());
    if (now.high != block->epoch) {
      block->epoch = now.high;
      block->budget -= static_cast<std::ptrdiff_t>(sizeof(record));
      platform::store_release(block->position, put_record(block->position, {now.high, epoch_head}));
    }
    block->budget -= static_cast<std::ptrdiff_t>(size);
    return {block, {now.low, platform::load_relaxed(site.words->head)}};
  }

  bool is_own(thread_block const* block) noexcept final { return block == setup_.locals().own; }

  void end_slowly(thread_block* block, record const* target) noexcept final {
    if (!is_own(block)) return count_drop();
    append_end(*block, platform::split(timing_.clock.now()), target, setup_.plan.is_pool());
  }

  async_slot* open_async(claimed room, std::size_t size) noexcept final {
    thread_block& block = *room.block;
    async_slot* slot = find_free_slot(block);
    if (slot == nullptr) slot = grow_slots(block);
    if (slot == nullptr) {
      block.budget += static_cast<std::ptrdiff_t>(size);
      return count_drop(), nullptr;
    }
    // Release, all of them: a reader that sees a new value then also sees that the id has changed.
    platform::store_release(slot->site,
                            std::uint64_t{block.tid} << 32U | (room.start.head & site_id_mask));
    platform::store_release(slot->begin_ticks, std::uint64_t{block.epoch} << 32U | room.start.low);
    platform::store_release(slot->stranded_end, 0);
    platform::store_release(slot->id, block.serial << 36U | ++block.async_count % (1ULL << 36U));
    return slot;
  }

  void end_async(async_slot* slot) noexcept final {
    auto const site = static_cast<std::uint32_t>(slot->site);
    async_end const span{{site, async_end_head}, slot->id, slot->begin_ticks, timing_.clock.now()};
    thread_block* const block = setup_.locals().busy ? nullptr : make_room({}, sizeof span);
    if (block == nullptr) {
      platform::store_release(slot->stranded_end, span.end_ticks | ticks_present);
      platform::add_to(stranded_, 1);
      return;
    }
    block->budget -= static_cast<std::ptrdiff_t>(sizeof span);
    platform::store_release(block->position, put_raw(block->position, span));
    platform::store_release(slot->id, 0);
  }

  TRACELET_DETAIL_COLD std::uint64_t now() noexcept final {
    if (inside_tracer const inside(setup_); !inside.is_reentered()) start_clock();
    return timing_.clock.now();
  }

  TRACELET_DETAIL_COLD void name_thread(std::string_view name) noexcept final {
    inside_tracer const inside(setup_);
    if (inside.is_reentered()) return;
    platform::lock const held(store_.mutex);
    if (thread_block* const block = own_block()) set_name(*block, name);
  }

  /// A thread that still has open spans keeps its block, since an end may yet be written there.
  TRACELET_DETAIL_COLD void end_thread(thread_block& block) noexcept {
    inside_tracer const inside(setup_);
    thread_locals& locals = setup_.locals();
    platform::lock const held(store_.mutex);
    if (kept_for_ends(block) != 0) return;
    if (locals.own == &block) locals.own = nullptr;
    store_.retire(block);
  }

 protected:
  explicit recording_engine(setup const& how) noexcept
      : setup_(how), store_(*how.supply, how.plan, how.catalog_area), timing_(how.clock) {}
  ~recording_engine() = default;

  /// Before the first event, and a forked child's first. `writing_` is held.
  virtual void on_first_event() noexcept {}
  /// After a refill. No lock is held.
  virtual void on_refill(std::size_t /*chunks_in_use*/) noexcept {}
  /// Where a thread may wait for room: makes some. No lock is held.
  virtual void on_full() noexcept {}

  TRACELET_DETAIL_COLD void start_clock() noexcept {
    platform::lock const held(store_.mutex);
    if (std::exchange(clock_started_, true)) return;
    trace_root& root = store_.entries.root();
    char text[256];
    store_.entries.set_fact(text_field("program", platform::program_name(text)), false);
    store_.entries.set_fact(text_field("host", platform::host_name(text)), false);
    store_.entries.set_fact(text_field("version", TRACELET_VERSION), false);
    store_.entries.set_fact(text_field("clock", timing_.clock.name), false);
    root.pid = platform::process_id();
    root.rank = read_rank();
    timing_.start(root);
  }

  setup const setup_;
  chunk_store store_;
  timing timing_;
  platform::mutex writing_;
  bool started_ = false;        // `on_first_event` has run
  bool closed_ = false;         // under the store's lock
  std::uint64_t stranded_ = 0;  // counts the async spans that ended in their slots

 private:
  /// This thread's block, with `size` bytes free and the site, if any, registered. Or null.
  thread_block* make_room(site_ref site, std::size_t size) noexcept {
    thread_block* const block = setup_.locals().own;
    if (block != nullptr) {
      // A full storage is not asked again until something has changed, so a drop takes no lock.
      if (block->starved_at == store_.releases()) return nullptr;
      if (block->starved_at == 0 && block->budget >= static_cast<std::ptrdiff_t>(size) &&
          (site.words == nullptr || platform::load_acquire(site.words->head) != 0) &&
          platform::load_acquire(started_)) {
        return block;
      }
    }
    return prepare(site, size);
  }

  TRACELET_DETAIL_NOINLINE thread_block* prepare(site_ref site, std::size_t size) noexcept {
    inside_tracer const inside(setup_);
    if (!platform::load_acquire(started_)) start();
    for (std::uint64_t waited_at = 0;; on_full()) {
      std::size_t chunks_in_use = 0;
      thread_block* block = nullptr;
      {
        platform::lock const held(store_.mutex);
        block = own_block();
        if (block == nullptr || !register_site(site)) return nullptr;
        if (block->starved_at == 0 && block->budget >= static_cast<std::ptrdiff_t>(size))
          return block;
        if (store_.plan.is_pool() && next_chunk_size(*block, size) > store_.plan.largest_chunk) {
          return nullptr;
        }
        if (closed_ || !store_.refill(*block, size)) {
          // Only as long as waiting frees chunks: a writer that is stuck must not hang the host.
          bool const waits = store_.plan.waits && !closed_ && store_.may_hold_chunk(*block);
          if (waits && std::exchange(waited_at, store_.releases()) != store_.releases()) continue;
          // One outsize event says little about the room for others.
          if (store_.plan.is_pool() || size < 256) starve(*block);
          return nullptr;
        }
        block->starved_at = 0;
        chunks_in_use = store_.chunks_in_use();
        // A mapped file must be readable as it stands.
        if (store_.plan.in_file) timing_.calibrate(store_.entries.root());
      }
      on_refill(chunks_in_use);
      return block;
    }
  }

  TRACELET_DETAIL_COLD void start() noexcept {
    platform::lock const held(writing_);
    if (started_) return;
    start_clock();
    on_first_event();
    platform::store_release(started_, true);
  }

  /// No smaller event slips in after a larger was dropped, so what is kept has no holes.
  void starve(thread_block& block) noexcept {
    block.starved_at = store_.releases();
    block.epoch = no_epoch;
  }

  bool register_site(site_ref site) noexcept {
    if (site.words == nullptr || platform::load_acquire(site.words->head) != 0) return true;
    std::uint32_t const id = store_.entries.add_site(site);
    if (id != 0) platform::store_release(site.words->head, site_head | id);
    return id != 0;
  }

  thread_block* own_block() noexcept {
    thread_locals& locals = setup_.locals();
    if (locals.own == nullptr) add_thread(locals);
    return locals.own;
  }

  TRACELET_DETAIL_COLD void add_thread(thread_locals& locals) noexcept {
    locals.own = store_.add_thread(platform::thread_id());
    if (locals.own == nullptr) return;
    setup_.watch_thread();
    // A thread that was given no name inherits the program's, which says nothing.
    char name[64];
    char program[256];
    std::string_view const given = platform::thread_name(name);
    std::string_view const inherited = platform::program_name(program);
    if (given != cut_text(inherited, 15)) set_name(*locals.own, given);
  }

  TRACELET_DETAIL_COLD static void set_name(thread_block& block, std::string_view name) noexcept {
    bool const fits = name.size() <= thread_name_limit;
    if (!fits) name = cut_text(name, thread_name_limit - cut_mark.size());
    std::size_t size = name.copy(block.name, name.size());
    if (!fits) size += cut_mark.copy(block.name + size, cut_mark.size());
    block.name_size = static_cast<std::uint32_t>(size);
  }

  TRACELET_DETAIL_COLD async_slot* grow_slots(thread_block& block) noexcept {
    inside_tracer const inside(setup_);
    platform::lock const held(store_.mutex);
    add_slots(block, store_.entries);
    return find_free_slot(block);
  }

  void count_drop() noexcept {
    if (thread_block* const block = setup_.locals().own) {
      platform::store_relaxed(block->dropped, block->dropped + 1);
    } else {
      platform::add_to(store_.entries.root().dropped, 1);
    }
  }

  TRACELET_DETAIL_COLD static std::int64_t read_rank() noexcept {
    for (char const* const name : {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}) {
      std::string_view const text = trim(platform::setting(name));
      if (std::int64_t rank = 0; parse_count(text, rank)) return rank;
      if (!text.empty()) say({name, "=", text, TRACELET_DETAIL_TEXT(" is ignored: it is no rank")});
    }
    return -1;
  }

  bool clock_started_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
