#pragma once

#include <cstdint>
#include <tracelet/executorch/runtime.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::et {

enum class open_kind : std::uint8_t {
  ended,         // out of turn, so it waits for those above it
  execution,     // of a method
  unnamed_call,  // an OPERATOR_CALL, until an event inside it names the operator
  named_call,    // the same afterwards
  kernel,        // that event
  delegate_call,
  delegate_event,  // which a delegate times while it runs
  other,
};

/// The events that have begun and not ended. ExecuTorch gives an end only a number, and on an error
/// it leaves some ends out.
template <tracer_or_category T>
class open_events {
 public:
  static constexpr std::int64_t no_event = 0;

  struct entry {
    typename T::source::dynamic_span span{};
    std::int64_t number = no_event;
    open_kind kind = open_kind::ended;
  };

  open_events() = default;
  open_events(open_events const&) = delete;
  open_events& operator=(open_events const&) = delete;
  ~open_events() { abandon_all(); }

  /// Null if there is no room, which counts as a dropped event.
  entry* push(open_kind kind) noexcept {
    if (depth_ == limit) {
      if constexpr (has_engine<T>) {
        if (T::recording()) T::report_dropped(1);
      }
      return nullptr;
    }
    entry& added = entries_[depth_++];
    added.number = ++last_number_;
    added.kind = kind;
    return &added;
  }

  entry* top() noexcept { return depth_ != 0 ? &entries_[depth_ - 1] : nullptr; }

  entry* find(std::int64_t number) noexcept {
    return innermost([number](entry const& open) { return open.number == number; });
  }

  entry* innermost_of(std::same_as<open_kind> auto... kinds) noexcept {
    return innermost([=](entry const& open) { return (... || (open.kind == kinds)); });
  }

  /// Leaves the events above it open.
  void end(entry& open) noexcept {
    open.span.end();
    open.kind = open_kind::ended;
    while (depth_ != 0 && top()->kind == open_kind::ended) --depth_;
  }

  /// For an event whose end will never come. The commands then know not to trust its length.
  void abandon(entry& open) noexcept {
    TRACELET_ANNOTATE(open.span, arg<"tracelet.unfinished">(true));
    end(open);
  }

  void abandon_above(entry const& open) noexcept {
    while (depth_ != 0 && top() > &open) abandon(*top());
  }

  void abandon_all() noexcept {
    while (depth_ != 0) abandon(*top());
  }

 private:
  static constexpr std::size_t limit = T::enabled ? 16 : 1;

  entry* innermost(std::predicate<entry const&> auto matches) noexcept {
    for (std::size_t at = depth_; at-- > 0;) {
      if (entries_[at].kind != open_kind::ended && matches(entries_[at])) return &entries_[at];
    }
    return nullptr;
  }

  entry entries_[limit];
  std::size_t depth_ = 0;
  std::int64_t last_number_ = no_event;
};

}  // namespace detail::et
}  // namespace TRACELET_ABI
}  // namespace tracelet
