#pragma once

#include <tracelet/platform/mapping.hpp>
#include <tracelet/record/mapped_layout.hpp>
#include <tracelet/runtime/keep/keeper.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// For a memory that is `in_file`: a ring that gets a file behind it at the first event. If that
/// fails it goes on as a plain ring.
class mapped_keeper final : public keeper {
 public:
  /// Lays the store out in one area: header, catalog and chunks.
  TRACELET_DETAIL_COLD explicit mapped_keeper(engine_parts const& parts) noexcept : keeper(parts) {
    storage_plan const& plan = parts.plan->storage.plan;
    std::size_t const size = chunks_offset() + plan.pool_bytes();
    // Whole pages, since the file is mapped over all of the last one.
    std::span<std::byte> const pages = parts.plan->storage.acquire((size + page - 1) / page * page);
    if (pages.size() < size) return;
    area_ = pages.first(size);
    auto* const header =
        new (area_.data()) mapped_header{{},
                                         mapped_version,
                                         static_cast<std::uint32_t>(plan.largest_chunk),
                                         reinterpret_cast<std::uintptr_t>(area_.data()),
                                         chunks_offset(),
                                         plan.chunk_count,
                                         {}};
    mapped_magic.copy(header->magic, sizeof header->magic);
    trace_store::locked const chunks = parts.store->lock();
    chunks->entries.use(area_.first(chunks_offset()).subspan(sizeof(mapped_header)));
    chunks->supply.use(area_.data() + chunks_offset());
  }

  /// The pages to pay for are the file's, so this counts as the first event.
  TRACELET_DETAIL_COLD void before_reserve() noexcept override {
    platform::lock const held(mutex_);
    parts_.store->start_clock();
    on_first_event();
  }

  TRACELET_DETAIL_COLD void on_new_output() noexcept override {
    inside_tracer const inside(*parts_.plan);
    platform::lock const held(mutex_);
    if (path_.empty()) return;
    checked_status const result = attempt([&] { return take_name(&mapped_keeper::move_file); });
    if (!result) {
      say({cause_of(result), TRACELET_DETAIL_TEXT("; the mapped file stays at "), path_});
    }
  }

  // The child would share the file, which the parent goes on changing. So what the child needs is
  // copied before the fork, and put back into private memory after it.
  TRACELET_DETAIL_COLD void before_fork(chunk_store& chunks) noexcept override {
    if (!is_mapped_) return;
    kept_ = live_parts(chunks);
    if (copy_ == nullptr) {
      copy_ =
          platform::take_pages(chunks_offset() + parts_.plan->storage.plan.largest_chunk, false);
    }
    if (copy_ == nullptr) return;
    // Other threads go on writing their blocks, which the child will not read.
    platform::copy_unchecked(copy_, kept_.catalog.data(), kept_.catalog.size());
    platform::copy_unchecked(copy_ + chunks_offset(), kept_.own_chunk.data(),
                             kept_.own_chunk.size());
  }

  TRACELET_DETAIL_COLD bool leave_parent() noexcept override {
    if (is_mapped_) {
      if (copy_ == nullptr || !platform::unmap_file(area_)) return false;
      std::memcpy(kept_.catalog.data(), copy_, kept_.catalog.size());
      platform::copy_unchecked(kept_.own_chunk.data(), copy_ + chunks_offset(),
                               kept_.own_chunk.size());
    }
    is_mapped_ = has_tried_ = false;
    if (!path_.empty()) path_.truncate(0);
    return true;
  }

 private:
  static constexpr std::size_t page = 64 * kibibyte;  // the largest in common use
  static constexpr output_spec no_file{"", "", false, nullptr};

  struct live {
    std::span<std::byte> catalog, own_chunk;
  };

  std::size_t chunks_offset() const noexcept {
    return (parts_.plan->storage.plan.pool_bytes() / 8 / page + 1) * page;
  }

  /// Before the first event only a forked child has a chunk: that of the thread that forked.
  live live_parts(chunk_store const& chunks) const noexcept {
    thread_block const* block = parts_.plan->owner.locals().own;
    for (thread_block const* b = chunks.threads(); !is_mapped_ && b != nullptr; b = b->next) {
      if (b->last != nullptr) block = b;
    }
    live found{{area_.data(), chunks.entries.end()}, {}};
    if (block != nullptr && block->last != nullptr) {
      found.own_chunk = {block->last->bytes(), block->last->size};
    }
    return found;
  }

  /// The final trace's path, or the default one where that is no regular file.
  text_buffer wanted_path() {
    output_spec const* const first = parts_.files->first_file_output();
    text_buffer path =
        parts_.files->path_for(first != nullptr ? *first : no_file, {write_reason::final});
    if (!platform::is_stream(path.c_str())) return path;
    return parts_.files->path_for(no_file, {write_reason::final, "./"});
  }

  /// An earlier run's file may be all that is left of its crash, so it is never replaced. `create`
  /// returns an errno value, which is EEXIST if the name is taken.
  checked_status take_name(int (mapped_keeper::*create)(char const* path)) {
    text_buffer const output = wanted_path();
    text_buffer path{output, ".tracelet"};
    int error = platform::make_folders_for(path.c_str());
    if (error == 0) error = (this->*create)(path.c_str());
    for (std::uint64_t n = 2; error == EEXIST; ++n) {
      path = text_buffer{marked_path(output, "", n), ".tracelet"};
      error = (this->*create)(path.c_str());
    }
    if (error != 0) return file_error(error, path);
    set_path(platform::follow_links(path.c_str()));
    return {};
  }

  int map_file(char const* path) {
    trace_store::locked const chunks = parts_.store->lock();
    live const parts = live_parts(*chunks);
    std::span<std::byte> const kept[] = {parts.catalog, parts.own_chunk};
    int const error = platform::map_new_file(path, area_, kept);
    is_mapped_ = error == 0;
    chunks->calibrate();
    return error;
  }

  int move_file(char const* path) {
    if (platform::follow_links(path).view() == path_.view()) return 0;
    platform::file placeholder;
    if (int const error = placeholder.create(path)) return error;
    int const error = platform::replace_file(path_.c_str(), path);
    if (error != 0) platform::remove_file(path);
    return error;
  }

  /// Under the store's lock too, so that a fork finds it whole.
  void set_path(text_buffer path) noexcept {
    trace_store::locked const held = parts_.store->lock();
    path_ = std::move(path);
  }

  TRACELET_DETAIL_COLD void on_first_event() noexcept override {
    if (std::exchange(has_tried_, true) || parts_.settings->is_closed()) return;
    checked_status const result = attempt([&] {
      if (area_.empty()) return status_of(ENOMEM);
      return take_name(&mapped_keeper::map_file);
    });
    if (result) return;
    say({cause_of(result),
         TRACELET_DETAIL_TEXT("; events are kept in memory, and would not survive a crash")});
  }

  TRACELET_DETAIL_COLD void on_finished() noexcept override {
    if (!path_.empty()) platform::remove_file(path_.c_str());
    set_path({});
    if (is_mapped_) leave_file();
  }

  /// A removed file keeps its disk space while it is mapped. Threads may still be recording, so the
  /// memory must stay as it is, but for the last moments of their blocks.
  TRACELET_DETAIL_COLD void leave_file() noexcept {
    trace_store::locked const chunks = parts_.store->lock();
    std::byte* const copy = platform::take_pages(area_.size(), false);
    if (copy == nullptr) return;
    auto const place_of = [&](void const* in_area) {
      return copy + (static_cast<std::byte const*>(in_area) - area_.data());
    };
    platform::copy_unchecked(copy, area_.data(),
                             static_cast<std::size_t>(chunks->entries.end() - area_.data()));
    for (thread_block const* block = chunks->threads(); block != nullptr; block = block->next) {
      for (chunk* c = block->first; c != nullptr; c = c->next) {
        platform::copy_unchecked(place_of(c), c->bytes(), c->size);
      }
      // Its budget may be out of date, so it begins nothing more.
      auto& copied = *reinterpret_cast<thread_block*>(place_of(block));
      copied.epoch = no_epoch;
      copied.starved_at = chunks->releases();
    }
    is_mapped_ = !platform::replace_pages(area_, copy);
  }

  std::span<std::byte> area_;
  text_buffer path_;
  std::byte* copy_ = nullptr;
  live kept_;
  bool has_tried_ = false, is_mapped_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
