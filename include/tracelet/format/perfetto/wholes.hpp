#pragma once

#include <tracelet/base/intern_table.hpp>
#include <tracelet/event/event.hpp>
#include <tracelet/event/parts.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Remembers the tracks of the latest async spans that may have parts. Perfetto nests a part that
/// is put on its whole's track.
class perfetto_wholes {
 public:
  explicit perfetto_wholes(scratch& memory) noexcept : first_(memory), second_(memory) {}

  /// 0 if the async span does not nest in a whole.
  TRACELET_DETAIL_NOINLINE std::uint64_t track_for(event const& part) noexcept {
    std::uint64_t id = 0, count = 0;
    for_each_id(part.args, part_of_key.view(), [&](std::uint64_t one) { id = one, ++count; });
    whole* const found = count == 1 ? find(id) : nullptr;
    return found != nullptr && found->pid == part.pid &&
                   found->room.take(part.time_ns, part.time_ns + part.duration_ns)
               ? found->track
               : 0;
  }

  TRACELET_DETAIL_NOINLINE void add(event const& span, std::uint64_t track) noexcept {
    for_each_id(span.args, context_key.view(), [&](std::uint64_t id) {
      if (now_->wholes.size() == generation_size) {
        now_ = now_ == &second_ ? &first_ : &second_;
        now_->ids.clear();
        now_->wholes.clear();
      }
      whole const added{{span.time_ns, span.time_ns + span.duration_ns}, track, span.pid};
      std::uint32_t const number = now_->ids.intern(id, {});
      if (number < now_->wholes.size()) now_->wholes[number] = added;
      if (number == now_->wholes.size()) now_->wholes.push(added);
    });
  }

 private:
  static constexpr std::size_t generation_size = 1U << 15U;

  struct whole {
    room_for_parts room;
    std::uint64_t track;
    std::uint32_t pid;
  };

  /// There are two, which are emptied in turn.
  struct generation {
    explicit generation(scratch& memory) noexcept : ids(memory), wholes(memory) {}

    intern_table ids;
    buffer<whole> wholes;  // by the numbers of those
  };

  whole* find(std::uint64_t id) noexcept {
    for (generation* const one : {now_, now_ == &second_ ? &first_ : &second_}) {
      std::uint32_t const number = one->ids.size() != 0 ? one->ids.intern(id, {}, {}, 0) : ~0U;
      if (number < one->wholes.size()) return &one->wholes[number];
    }
    return nullptr;
  }

  generation first_, second_;
  generation* now_ = &second_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
