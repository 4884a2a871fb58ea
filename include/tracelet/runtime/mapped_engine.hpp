#pragma once

#include <tracelet/platform/mapping.hpp>
#include <tracelet/record/mapped_layout.hpp>
#include <tracelet/runtime/engine.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The memory of a mapped storage: header, catalog and chunks. Empty if there is none to be had.
TRACELET_DETAIL_COLD inline std::span<std::byte> make_mapped_area(
    storage_plan const& plan) noexcept {
  constexpr std::size_t page = 64 * kibibyte;  // the largest in common use
  std::size_t const chunks = plan.chunk_count * plan.largest_chunk;
  std::size_t const offset = (chunks / 8 / page + 1) * page;
  std::byte* const area = platform::take_pages(offset + chunks, false);
  if (area == nullptr) return {};
  auto* const header = new (area) mapped_header{{},
                                                mapped_version,
                                                static_cast<std::uint32_t>(plan.largest_chunk),
                                                reinterpret_cast<std::uintptr_t>(area),
                                                offset,
                                                plan.chunk_count,
                                                {}};
  mapped_magic.copy(header->magic, sizeof header->magic);
  return {area, offset + chunks};
}

/// For `storage::mapped`: a ring whose memory gets a file behind it at the first event. If that
/// fails it goes on as a plain ring.
class mapped_engine : public engine {
 public:
  mapped_engine(setup const& how, std::span<std::byte> area) noexcept : engine(how), area_(area) {}

  /// The pages to pay for are the file's, so this counts as the first event.
  TRACELET_DETAIL_COLD status reserve(std::size_t bytes) noexcept override {
    if (inside_tracer const inside(setup_); !inside.is_reentered()) {
      platform::lock const held(writing_);
      start_clock();
      on_first_event();
    }
    return engine::reserve(bytes);
  }

  // The child would share the file, which the parent goes on changing. So what the child needs is
  // copied before the fork, and put back into private memory after it.
  TRACELET_DETAIL_COLD void before_fork() noexcept override {
    engine::before_fork();
    if (!is_mapped_) return;
    kept_ = live_parts();
    if (copy_ == nullptr)
      copy_ = platform::take_pages(chunks_offset() + setup_.plan.largest_chunk, false);
    if (copy_ == nullptr) return;
    // Other threads go on writing their blocks, which the child will not read.
    platform::copy_unchecked(copy_, kept_.catalog.data(), kept_.catalog.size());
    platform::copy_unchecked(copy_ + chunks_offset(), kept_.own_chunk.data(),
                             kept_.own_chunk.size());
  }

  TRACELET_DETAIL_COLD void after_fork_in_child() noexcept override {
    if (is_mapped_ && copy_ != nullptr && platform::unmap_file(area_)) {
      std::memcpy(kept_.catalog.data(), copy_, kept_.catalog.size());
      platform::copy_unchecked(kept_.own_chunk.data(), copy_ + chunks_offset(),
                               kept_.own_chunk.size());
    } else if (is_mapped_) {
      // Without memory of its own the child must not record at all. Its open spans' ends go
      // nowhere.
      setup_.locals() = {.busy = true};
      return store_.mutex.unlock();
    }
    is_mapped_ = tried_ = false;
    path_.clear();
    engine::after_fork_in_child();
  }

 protected:
  ~mapped_engine() = default;

 private:
  static constexpr output_spec no_file{"", "", false, nullptr};

  struct parts {
    std::span<std::byte> catalog, own_chunk;
  };

  std::size_t chunks_offset() const noexcept {
    return area_.size() - setup_.plan.chunk_count * setup_.plan.largest_chunk;
  }

  /// Before the first event only a forked child has a chunk: that of the thread that forked.
  parts live_parts() const noexcept {
    thread_block const* block = setup_.locals().own;
    for (thread_block const* b = store_.threads(); !is_mapped_ && b != nullptr; b = b->next) {
      if (b->last != nullptr) block = b;
    }
    parts live{{area_.data(), store_.entries.end()}, {}};
    if (block != nullptr && block->last != nullptr) {
      live.own_chunk = {block->last->bytes(), block->last->size};
    }
    return live;
  }

  /// The final trace's path, or the default one where that is no regular file.
  std::string wanted_path() {
    output_spec const* const first = first_file_output();
    std::string path = path_for(first != nullptr ? *first : no_file, {write_reason::final});
    return platform::is_stream(path) ? path_for(no_file, {write_reason::final, "./"}) : path;
  }

  /// An earlier run's file may be all that is left of its crash, so it is never replaced.
  template <class Create>
  status take_name(Create const& create) {
    std::string const output = wanted_path();
    std::string path = join({output, ".tracelet"});
    int error = platform::make_folders_for(path);
    for (std::uint64_t n = 2; error == 0 && (error = create(path)) == EEXIST; ++n) {
      path = join({marked_path(output, decimal(n)), ".tracelet"});
      error = 0;
    }
    if (error != 0) return file_error(error, path);
    path = platform::follow_links(path);
    platform::lock const held(store_.mutex);
    path_.swap(path);
    return {};
  }

  TRACELET_DETAIL_COLD void on_first_event() noexcept override {
    if (std::exchange(tried_, true) || is_closed()) return;
    attempt([&] {
      status const result =
          area_.empty() ? status(ENOMEM) : take_name([&](std::string const& path) {
            platform::lock const held(store_.mutex);
            parts const live = live_parts();
            std::span<std::byte> const kept[] = {live.catalog, live.own_chunk};
            int const error = platform::map_new_file(path, area_, kept);
            is_mapped_ = error == 0;
            timing_.calibrate(store_.entries.root());
            return error;
          });
      if (result) return;
      say({result.message(),
           TRACELET_DETAIL_TEXT("; events are kept in memory, and would not survive a crash")});
    });
  }

  TRACELET_DETAIL_COLD void on_new_output() noexcept override {
    inside_tracer const inside(setup_);
    platform::lock const held(writing_);
    if (path_.empty()) return;
    attempt([&] {
      status const result = take_name([&](std::string const& path) {
        if (platform::follow_links(path) == path_) return 0;
        platform::file placeholder;
        int const error = placeholder.create(path);
        if (error != 0) return error;
        int const outcome = platform::replace_file(path_, path);
        if (outcome != 0) platform::remove_file(path);
        return outcome;
      });
      if (!result)
        say({result.message(), TRACELET_DETAIL_TEXT("; the mapped file stays at "), path_});
    });
  }

  TRACELET_DETAIL_COLD void on_finished() noexcept override {
    if (!path_.empty()) platform::remove_file(path_);
    platform::lock const held(store_.mutex);
    path_.clear();
  }

  std::span<std::byte> area_;
  std::string path_;  // changed under both locks
  std::byte* copy_ = nullptr;
  parts kept_;
  bool tried_ = false, is_mapped_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
