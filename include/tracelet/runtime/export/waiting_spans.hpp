#pragma once

#include <cstring>
#include <tracelet/base/buffer.hpp>
#include <tracelet/decode/loose_spans.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The pieces of async spans that have not ended, from one pass of a drain to the next. They are
/// found by their id, so a pass costs no more for the number that wait.
class waiting_spans {
 public:
  explicit waiting_spans(scratch& memory) noexcept : memory_(&memory), buckets_(memory) {}
  waiting_spans(waiting_spans const&) = delete;
  waiting_spans& operator=(waiting_spans const&) = delete;
  ~waiting_spans() {
    for (node* list = take_all(); list != nullptr;)
      memory_->release(std::exchange(list, list->next));
  }

  /// Takes all pieces out of `loose`.
  TRACELET_DETAIL_COLD void take_from(loose_spans& loose) noexcept {
    bool const was_exhausted = memory_->exhausted();
    for (piece const& p : loose.pieces()) {
      if (count_ >= buckets_.size()) grow();
      void* const place =
          buckets_.empty() ? nullptr : memory_->resize(nullptr, 0, sizeof(node) + p.size);
      if (place == nullptr) {
        ++loose.dropped;
        continue;
      }
      auto* const added = new (place) node{nullptr, p};
      if (p.size != 0) std::memcpy(added->values(), loose.values_of(p).data(), p.size);
      insert(added);
    }
    memory_->set_exhausted(was_exhausted);
    loose.clear();
  }

  /// Gives back the pieces of the spans that those in `loose` may complete.
  TRACELET_DETAIL_COLD void complete(loose_spans& loose) noexcept {
    for (std::size_t i = loose.pieces().size(); i-- > 0 && count_ != 0;) {
      piece const p = loose.pieces()[i];
      if (p.what == loose_spans::part::note || p.what == loose_spans::part::on_track) continue;
      for (node** link = &bucket_of(p.group); *link != nullptr;) {
        if ((*link)->what.group == p.group) {
          --count_;
          give(std::exchange(*link, (*link)->next), loose);
        } else {
          link = &(*link)->next;
        }
      }
    }
  }

  TRACELET_DETAIL_COLD void give_all(loose_spans& loose) noexcept {
    for (node* list = take_all(); list != nullptr;) give(std::exchange(list, list->next), loose);
  }

 private:
  using piece = loose_spans::piece;

  struct node {
    node* next;
    piece what;

    std::byte* values() noexcept { return reinterpret_cast<std::byte*>(this + 1); }
  };

  node*& bucket_of(std::uint64_t id) const noexcept {
    return buckets_[static_cast<std::size_t>(id * golden_ratio >> 32U) % buckets_.size()];
  }

  void insert(node* added) noexcept {
    added->next = std::exchange(bucket_of(added->what.group), added);
    ++count_;
  }

  void give(node* taken, loose_spans& to) const noexcept {
    to.add(taken->what, {taken->values(), taken->what.size});
    memory_->release(taken);
  }

  TRACELET_DETAIL_COLD node* take_all() noexcept {
    node* list = nullptr;
    for (node*& bucket : buckets_) {
      while (bucket != nullptr) {
        node* const taken = std::exchange(bucket, bucket->next);
        taken->next = std::exchange(list, taken);
      }
    }
    count_ = 0;
    return list;
  }

  TRACELET_DETAIL_COLD void grow() noexcept {
    if (!buckets_.cover(2 * count_ + 64)) return;
    for (node* list = take_all(); list != nullptr;) insert(std::exchange(list, list->next));
  }

  scratch* memory_;
  buffer<node*> buckets_;
  std::size_t count_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
