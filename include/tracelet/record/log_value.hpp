#pragma once

#include <tracelet/record/site.hpp>
#include <tracelet/record/tensor_walk.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Holds a statement's run-time name between the filter's verdict and its arguments.
struct name_holder {
  label name;
  // For a span on a track.
  void const* track = nullptr;
  double begin_ns = 0;
};
template <class Source>
using name_holder_for = std::conditional_t<Source::active, name_holder, null_scope>;

/// A tensor, or a type of the user's that `arg_traits` turns into one.
template <class T>
concept tensor_like = std::same_as<T, tensor> || requires(T const& source) {
  { arg_traits<T>::convert(source) } -> std::same_as<tensor>;
};

template <class T>
concept tensor_list = tensor_like<element_t<T>>;

/// An argument that a record may or may not hold.
template <class Named>
struct optional_value {
  static constexpr auto schema = concatenate(letter('?'), Named::schema);
  bool present;
  Named content;

  std::size_t size() const noexcept { return 1 + (present ? content.size() : 0); }
  std::byte* put(std::byte* at) const noexcept {
    at = put_raw(at, present);
    return present ? content.put(at) : at;
  }
};

template <class Named>
optional_value(bool, Named) -> optional_value<Named>;

/// Records a tensor's elements in row-major order, in pieces that fit any chunk. False if one was
/// dropped.
template <class Site>
bool log_tensor_data(Site site, tensor const& t, std::int64_t elements, std::uint64_t id) noexcept {
  constexpr std::size_t quarter = Site::policies::plan.largest_chunk / 4 / 8 * 8;
  constexpr std::size_t capacity = quarter < 2048 ? quarter : 2048;
  char piece[capacity];
  std::size_t used = 0;
  bool whole = true;
  auto const send = [&] {
    whole = whole &&
            site.template append<site_kind::tensor_data>(
                    nullptr, arg_in<Site, "">(id), arg_in<Site, "">(std::string_view(piece, used)))
                    .block != nullptr;
    used = 0;
  };
  std::size_t const size = facts_of(t.type).size;
  for_each_run(t, elements, [&](std::byte const* first, std::int64_t count, std::int64_t step) {
    for (std::int64_t i = 0; i < count && whole;) {
      auto const room = static_cast<std::int64_t>((capacity - used) / size);
      std::int64_t const batch = step != static_cast<std::int64_t>(size) ? 1
                                 : count - i < room                      ? count - i
                                                                         : room;
      std::memcpy(piece + used, first + i * step, static_cast<std::size_t>(batch) * size);
      used += static_cast<std::size_t>(batch) * size;
      i += batch;
      if (used == capacity) send();
    }
  });
  if (used != 0) send();
  return whole;
}

/// `index` is the tensor's place in a list, or negative.
template <class Site>
TRACELET_DETAIL_NOINLINE void log_tensor(Site site, label name, std::int64_t index,
                                         tensor const& t) noexcept {
  using trace = typename Site::writer::trace;
  std::int64_t const elements = element_count(t);
  dtype_facts const facts = facts_of(t.type <= dtype::boolean ? t.type : dtype::u8);
  tensor_detail const wanted =
      elements < 0 ? tensor_detail::shape : trace::template request<&services::tensor_setting>();
  bool const measured = wanted >= tensor_detail::statistics;
  tensor_statistics const s = measured ? measure_tensor(t, elements) : tensor_statistics{};

  std::uint64_t data = 0;
  if (wanted == tensor_detail::data) {
    data = trace::template request<&services::admit_tensor>(static_cast<std::uint64_t>(elements) *
                                                            facts.size);
    if (data != 0 && !log_tensor_data(site, t, elements, data)) data = 0;
  }
  auto const description =
      make_group<'{', '}'>(arg_in<Site, "dtype">(facts.name), arg_in<Site, "shape">(t.shape),
                           optional_value{elements < 0, arg_in<Site, "invalid">(true)},
                           optional_value{s.finite != 0, arg_in<Site, "min">(s.least)},
                           optional_value{s.finite != 0, arg_in<Site, "max">(s.greatest)},
                           optional_value{s.finite != 0, arg_in<Site, "mean">(s.mean)},
                           optional_value{measured, arg_in<Site, "nan">(s.nan)},
                           optional_value{measured, arg_in<Site, "inf">(s.infinite)},
                           optional_value{data != 0, arg_in<Site, "data">(data)},
                           optional_value{wanted == tensor_detail::data && data == 0,
                                          arg_in<Site, "data_omitted">(true)});
  site.template append<site_kind::instant>(nullptr, name,
                                           optional_value{index >= 0, arg_in<Site, "index">(index)},
                                           arg_in<Site, "tensor">(description));
}

template <tensor_like T>
constexpr decltype(auto) as_tensor(T const& source) {
  if constexpr (std::same_as<T, tensor>) {
    return (source);
  } else {
    return arg_traits<T>::convert(source);
  }
}

template <class Site, class T>
TRACELET_DETAIL_INLINE bool log_value(Site /*site*/, [[maybe_unused]] auto const& holder,
                                      [[maybe_unused]] T const& source) {
  constexpr bool active = !std::is_base_of_v<null_site, Site>;
  if constexpr (tensor_like<T>) {
    if constexpr (active) log_tensor(Site{}, holder.name, -1, as_tensor(source));
  } else if constexpr (tensor_list<T>) {
    if constexpr (active) {
      std::int64_t index = 0;
      for (auto const& item : source) log_tensor(Site{}, holder.name, index++, as_tensor(item));
    }
  } else {
    [[maybe_unused]] auto const scalar = arg<"value">(source);
    if constexpr (active) Site::template append<site_kind::instant>(nullptr, holder.name, scalar);
  }
  return true;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
