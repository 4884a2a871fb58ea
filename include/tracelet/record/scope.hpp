#pragma once

#include <tracelet/base/c_types.h>

#include <bit>
#include <tracelet/record/recorder.hpp>
#include <utility>

// The objects that macros declare. They start idle, and a site begins them. Those of a null tracer
// are empty.

namespace tracelet {
inline namespace TRACELET_ABI {

/// Stands for a span, in `part_of`. Its id may be sent to another process. 0 stands for no span.
struct span_context {
  std::uint64_t id = 0;

  friend constexpr bool operator==(span_context, span_context) = default;
};

namespace detail {

using usage_reading = tracelet_detail_reading;

/// What a span with `usage()` holds. In any other it is a constant, and so compiles to nothing.
struct meter {
  // By value, or the span's address would escape.
  void (*end)(thread_block*, record, usage_reading) noexcept;
  record span;
  usage_reading start;
};

/// Defined in utilities/usage.hpp.
template <class Site>
struct usage_meter;

/// Defined in parts.hpp.
template <class Policies>
class context_notes;

/// A span's id, once its context has been taken.
struct taken_id {
  /// Leaves the other empty. GCC 12 cannot read a mutable member in a constant expression.
  TRACELET_DETAIL_INLINE constexpr void take_from(taken_id& other) noexcept {
    if (!TRACELET_DETAIL_IS_CONSTANT_EVALUATED()) value = std::exchange(other.value, {});
  }

  mutable platform::shared_u64 value{};
};

/// A span to the end of the block.
template <class Policies>
class scope {
 public:
  TRACELET_DETAIL_INLINE constexpr scope(std::nullptr_t = {}) noexcept {}
  scope(scope const&) = delete;
  scope& operator=(scope const&) = delete;
  TRACELET_DETAIL_INLINE constexpr ~scope() {
    if (block_ != nullptr) recorder<Policies>::end_scope(block_, std::bit_cast<record>(begin_));
    if (metered_ != nullptr) meter_.end(metered_, meter_.span, meter_.start);
  }

 private:
  template <class, fixed_string, fixed_string, unsigned>
  friend struct site;

  TRACELET_DETAIL_INLINE void hold(claimed space) noexcept {
    block_ = space.block;
    begin_ = std::bit_cast<std::uint64_t>(space.start);
  }

  thread_block* block_ = nullptr;
  std::uint64_t begin_ = 0;          // as a `record`, GCC would keep all of this in memory
  thread_block* metered_ = nullptr;  // in place of `block_`
  meter meter_{};
};

/// Holds its name between the filter's verdict and the evaluation of the arguments.
template <class Policies>
class dynamic_scope : public scope<Policies> {
 public:
  label name;

  TRACELET_DETAIL_INLINE constexpr dynamic_scope(std::nullptr_t = {}) noexcept {}
  TRACELET_DETAIL_INLINE constexpr ~dynamic_scope() = default;
};

/// A span that can end early, gain arguments, give way to the next phase, or be moved.
template <class Policies, class Source>
class span {
 public:
  using source = Source;

  TRACELET_DETAIL_INLINE constexpr span(std::nullptr_t = {}) noexcept {}
  TRACELET_DETAIL_INLINE constexpr span(span&& other) noexcept
      : open_(std::exchange(other.open_, {})), meter_(std::exchange(other.meter_, {})) {
    id_.take_from(other.id_);
  }
  /// Ends the span that this one held.
  TRACELET_DETAIL_INLINE constexpr span& operator=(span&& other) noexcept {
    span taken(std::move(other));
    std::swap(open_, taken.open_);
    std::swap(meter_, taken.meter_);
    id_.take_from(taken.id_);
    return *this;
  }
  TRACELET_DETAIL_INLINE constexpr ~span() { end(); }

  TRACELET_DETAIL_INLINE constexpr void end() noexcept {
    if (meter_.end != nullptr) {
      meter_.end(open_.block, meter_.span, meter_.start);
    } else if (open_.block != nullptr) {
      recorder<Policies>::end(open_.block, open_.start);
    }
    meter_.end = nullptr;
    open_.block = nullptr;
  }

  /// What other spans give to `part_of`. It stays valid after this one's end.
  [[nodiscard]] TRACELET_DETAIL_INLINE span_context context() const noexcept {
    using notes = context_notes<Policies>;
    return notes::once(id_.value, open_.block != nullptr,
                       [span = open_] { return notes::add(span); });
  }

 private:
  template <class, fixed_string, fixed_string, unsigned>
  friend struct site;

  TRACELET_DETAIL_INLINE constexpr bool is_open() const noexcept {
    return open_.block != nullptr && recorder<Policies>::can_annotate(open_);
  }

  claimed open_{};
  meter meter_{};
  taken_id id_;
};

/// The same with a run-time name, which it holds as `dynamic_scope` does.
template <class Policies, class Source>
class dynamic_span : public span<Policies, Source> {
 public:
  label name;

  TRACELET_DETAIL_INLINE constexpr dynamic_span(std::nullptr_t = {}) noexcept {}
  TRACELET_DETAIL_INLINE constexpr dynamic_span(dynamic_span&&) noexcept = default;
  TRACELET_DETAIL_INLINE constexpr dynamic_span& operator=(dynamic_span&&) noexcept = default;
  TRACELET_DETAIL_INLINE constexpr ~dynamic_span() = default;
};

/// A span that is no part of its thread's nesting.
template <class Policies, class Source>
class async_span {
 public:
  using source = Source;

  constexpr async_span(std::nullptr_t = {}) noexcept {}
  constexpr async_span(async_span&& other) noexcept : slot_(std::exchange(other.slot_, nullptr)) {
    id_.take_from(other.id_);
  }
  /// Ends the span that this one held.
  constexpr async_span& operator=(async_span&& other) noexcept {
    async_slot* const slot = std::exchange(other.slot_, nullptr);
    end();
    slot_ = slot;
    id_.take_from(other.id_);
    return *this;
  }
  constexpr ~async_span() { end(); }

  constexpr void end() noexcept {
    if (slot_ != nullptr) recorder<Policies>::trace::template request<&services::end_async>(slot_);
    slot_ = nullptr;
  }

  /// As that of `span`.
  [[nodiscard]] span_context context() const noexcept {
    using notes = context_notes<Policies>;
    return notes::once(id_.value, is_open(), [slot = slot_] {
      return notes::add(*slot, recorder<Policies>::id_of(*slot));
    });
  }

 private:
  template <class, fixed_string, fixed_string, unsigned>
  friend struct site;

  constexpr bool is_open() const noexcept { return slot_ != nullptr; }

  async_slot* slot_ = nullptr;
  taken_id id_;
};

/// In a coroutine, GCC 12 warns that a plain `nullptr` in this place has no effect.
TRACELET_DETAIL_INLINE constexpr std::nullptr_t no_span() noexcept { return nullptr; }

struct null_source;

/// Also takes the result of a null tracer's macro. Unlike a scalar or a plain empty struct, it is
/// never stored to: Clang would order a function's variables differently, and so choose other
/// registers.
struct null_scope {
  using source = null_source;

  TRACELET_DETAIL_INLINE constexpr null_scope(bool /*result*/ = false) noexcept {}
  TRACELET_DETAIL_INLINE constexpr null_scope(std::nullptr_t) noexcept {}
  TRACELET_DETAIL_INLINE constexpr void end() const noexcept {}
  [[nodiscard]] TRACELET_DETAIL_INLINE constexpr span_context context() const noexcept {
    return {};
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
