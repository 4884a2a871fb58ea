#pragma once

#include <algorithm>
#include <span>

#include "program.hpp"

namespace tracelet::hooks {

/// An operator's tensors, as its arguments `shape` and `types`. It only points to their sizes.
class input_shapes {
 public:
  static constexpr std::size_t most = 16;
  static constexpr detail::fixed_string schema = "";  // it depends on their number

  /// Those past the limit are left out.
  void add(std::span<std::int64_t const> sizes, std::string_view type) noexcept {
    if (count_ == most) return;
    sizes = sizes.first(std::min(sizes.size(), detail::range_limit));
    tensors_[count_++] = {sizes.data(), sizes.size(), type.data(), type.size()};
    size_ += 2 + sizes.size_bytes() + 2 + type.size();
  }

  std::size_t count() const noexcept { return count_; }
  std::size_t size() const noexcept { return size_; }

  std::byte* put(std::byte* at) const noexcept {
    for (input const& t : std::span(tensors_, count_)) {
      at = detail::put_raw(at, static_cast<std::uint16_t>(t.rank));
      for (std::int64_t const size : std::span(t.sizes, t.rank)) at = detail::put_raw(at, size);
    }
    for (input const& t : std::span(tensors_, count_))
      at = detail::text_value({t.type, t.type_size}).put(at);
    return at;
  }

  /// Returns the end of what it has written.
  static char* put_schema(char* out, std::size_t count) noexcept {
    using namespace std::string_view_literals;
    for (auto const& [start, each] :
         {std::pair(":shape\0("sv, "[l"sv), std::pair(":types\0("sv, "t"sv)}) {
      out += start.copy(out, start.size());
      for (std::size_t at = 0; at < count; ++at) out += each.copy(out, each.size());
      *out++ = ')';
    }
    return out;
  }

 private:
  struct input {
    std::int64_t const* sizes;
    std::size_t rank;
    char const* type;
    std::size_t type_size;
  };

  input tensors_[most];  // not cleared, which would take longer than filling it
  std::size_t count_ = 0, size_ = 0;
};

/// The sites of one category's operators, whose names are known only at run time.
template <detail::value... Arguments>
class operator_sites {
 public:
  constexpr explicit operator_sites(std::string_view category) noexcept : category_(category) {}

  /// Gives no block if the span is not recorded. The caller ends it.
  TRACELET_DETAIL_INLINE detail::claimed begin(std::string_view name,
                                               Arguments const&... arguments) noexcept {
    return begin_at(0, name, arguments...);
  }

  detail::claimed begin(std::string_view name, Arguments const&... arguments,
                        input_shapes const& inputs) noexcept {
    return begin_at(inputs.count(), name, arguments..., inputs);
  }

 private:
  TRACELET_DETAIL_INLINE detail::claimed begin_at(std::size_t inputs, std::string_view name,
                                                  auto const&... values) noexcept {
    detail::runtime_site* site = by_inputs_[inputs].load(std::memory_order_acquire);
    if (site == nullptr) [[unlikely]]
      site = make_site(inputs);
    detail::label const label = detail::make_label(name);
    if (site == nullptr || !sites::passes(*site, label)) return {};
    thread_names::apply();
    return writer::append<detail::site_kind::span, detail::span_end_size>(site->words.head, nullptr,
                                                                          label, values...);
  }

  TRACELET_DETAIL_NOINLINE detail::runtime_site* make_site(std::size_t inputs) noexcept {
    constexpr auto own = detail::concatenate(detail::label::schema, Arguments::schema...);
    char schema[sizeof own + 32 + 3 * input_shapes::most];
    char* end = schema + own.bytes().copy(schema, sizeof own);
    if (inputs != 0) end = input_shapes::put_schema(end, inputs);
    detail::runtime_site* const site =
        sites::of_category(detail::site_kind::span, category_, {schema, end});
    if (site != nullptr) by_inputs_[inputs].store(site, std::memory_order_release);
    return site;
  }

  std::string_view category_;
  std::atomic<detail::runtime_site*> by_inputs_[input_shapes::most + 1] = {};
};

inline void end_span(detail::claimed span) noexcept {
  if (span.block != nullptr) writer::end(span.block, span.start);
}

}  // namespace tracelet::hooks
