#pragma once

#include <tracelet/event/parts.hpp>
#include <tracelet/record/site.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::size_t wholes_limit = 1024;  // in one range

template <class T>
concept context_range = std::convertible_to<element_t<T>, span_context> &&
    requires(T const& range) {
  std::size(range);
};

/// A list of one, since JSON keeps only the last of several single values with one key.
struct listed_id : scalar_value<std::uint64_t> {
  static constexpr fixed_string schema = "(L)";
};

/// As an element of a `range_value`.
struct context_element {
  static constexpr auto schema = scalar_value<std::uint64_t>::schema;
  span_context number;

  static constexpr std::size_t size() noexcept { return sizeof number.id; }
  std::byte* put(std::byte* at) const noexcept { return put_raw(at, number.id); }
};

/// Adds the arguments of event/parts.hpp to open spans.
template <class Policies>
class context_notes {
 public:
  /// Gives the span an id, and returns it. It is 0 if it could not be recorded.
  TRACELET_DETAIL_NOINLINE static std::uint64_t add(claimed span) noexcept {
    std::uint64_t id = 0;
    note(
        span, [&](claimed space) { return id_value{{{id = next_id(space)}}}; }, sizeof id);
    return id;
  }

  /// The same for the async span with this `number` in its slot.
  TRACELET_DETAIL_NOINLINE static std::uint64_t add(async_slot const& slot,
                                                    std::uint64_t number) noexcept {
    if (number == 0) return 0;  // it is the parent's, of a fork
    // C may end the span meanwhile, and another may take the slot.
    auto const read = [](platform::shared_u64 const& word) -> std::uint64_t {
      if constexpr (is_image) {
        return word;
      } else {
        return platform::load_relaxed(word);
      }
    };
    std::uint64_t const id = make_id(read(slot.site) >> 32U, number, read(slot.begin_ticks));
    return note(number, id_value{{{id}}}) ? id : 0;
  }

  /// `make` gets the claim, and gives an argument of `argument_size` bytes.
  template <std::invocable<claimed> Make>
  TRACELET_DETAIL_INLINE static void note(claimed span, Make const& make,
                                          std::size_t argument_size) noexcept {
    using data = site_data<note_site, site_kind::note, std::invoke_result_t<Make, claimed>>;
    if (!writer::can_annotate(span)) return;
    std::size_t const size = padded(sizeof(record) + argument_size);
    record const about = writer::target_for(span);
    claimed const space = writer::claim_timeless(data{}, span, sizeof about + size);
    if (space.block != nullptr)
      writer::template write<site_kind::note>(space, size, &about, make(space));
  }

  static bool note(std::uint64_t number, named auto const& argument) noexcept {
    return note_site::template append<site_kind::async_note>(nullptr, async_id{{number}}, argument)
               .block != nullptr;
  }

  /// For `context()`, which several threads may call at once. They may then record two ids.
  TRACELET_DETAIL_INLINE static span_context once(platform::shared_u64& known, bool is_open,
                                                  auto const& add_id) noexcept {
    if constexpr (is_image) {  // whose chip may lack such atomics
      if (is_open && known == 0) known = add_id();
      return {known};
    } else {
      std::uint64_t id = platform::load_relaxed(known);
      if (is_open && id == 0) platform::store_relaxed(known, id = add_id());
      return {id};
    }
  }

 private:
  using writer = recorder<Policies>;
  using note_site = site<source<Policies>, "", "", 0>;
  using id_value = named_value<context_key, listed_id>;

  static constexpr bool is_image = Policies::plan.is_image();

  /// The thread and its count tell a process's spans apart, and the clock those of other runs and
  /// hosts. It has 63 bits, since many tools have no unsigned integers.
  static constexpr std::uint64_t make_id(std::uint64_t thread, std::uint64_t count,
                                         std::uint64_t ticks) noexcept {
    constexpr std::uint64_t odd = 0xD6E8'FEB8'6659'FD93;
    std::uint64_t const own = (thread << 32U | (count & UINT32_MAX)) * odd;
    return ((own ^ own >> 32U) + ticks) * odd >> 1U;
  }

  TRACELET_DETAIL_INLINE static std::uint64_t next_id(claimed space) noexcept {
    if constexpr (is_image) {
      static constinit std::uint32_t count = 0;  // the claim keeps other contexts out
      return make_id(0, ++count, space.start.low);
    } else {
      thread_block& block = *space.block;
      return make_id(block.tid, ++block.async_count,
                     std::uint64_t{block.epoch} << 32U | space.start.low);
    }
  }
};

}  // namespace detail

/// An argument of a span, which says that it is part of the span with this context.
TRACELET_DETAIL_INLINE constexpr auto part_of(span_context whole) noexcept {
  return detail::named_value<detail::part_of_key, detail::listed_id>{{{whole.id}}};
}

/// The same for a batch, which is part of each of a range of contexts.
template <class Range>
TRACELET_DETAIL_INLINE constexpr auto part_of(
    Range&& wholes) requires detail::context_range<std::remove_cvref_t<Range>> {
  using plain = std::remove_cvref_t<Range>;
  using held = std::conditional_t<std::is_lvalue_reference_v<Range>, plain const&, plain>;
  using list = detail::range_value<held, detail::context_element, detail::wholes_limit>;
  return detail::named_value<detail::part_of_key, list>{{std::forward<Range>(wholes)}};
}

}  // namespace TRACELET_ABI
}  // namespace tracelet
