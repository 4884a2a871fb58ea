#pragma once

#include <tracelet/base/scratch.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/output/adaptors.hpp>
#include <tracelet/output/binary.hpp>
#include <tracelet/output/concept.hpp>
#include <tracelet/output/json.hpp>
#include <tracelet/output/perfetto.hpp>
#include <tracelet/record/factories.hpp>

// From the output policies to the writers that they name.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class Output>
class user_writer final : public event_sink {
 public:
  user_writer() requires(!writes_file<Output>) : output_() {}
  explicit user_writer(byte_sink& out) requires writes_file<Output> : output_(out) {}

  void start(trace_info const& info) override {
    if constexpr (requires { output_.start(info); }) output_.start(info);
  }
  void write(event const& e) override { output_.write(e); }
  void finish(trace_info const& info) override {
    if constexpr (requires { output_.finish(info); }) output_.finish(info);
  }

 private:
  Output output_;
};

template <class Destination, class Writer = typename Destination::writer>
struct writer_of {
  static constexpr std::string_view suffix = Destination::suffix.view();
  static constexpr auto make = &factory::make_writer<Writer>;
};

template <class Destination, class Output>
struct writer_of<Destination, user_writer<Output>> {
  static constexpr std::string_view suffix = [] {
    if constexpr (writes_file<Output>) return std::string_view(Output::suffix);
    return std::string_view();
  }();

  static event_sink* make([[maybe_unused]] byte_sink* out, scratch& memory) {
    static_assert(alignof(Output) <= alignof(std::max_align_t),
                  "tracelet: an output may not be over-aligned");
    if constexpr (writes_file<Output>) {
      return memory.make<user_writer<Output>>(*out);
    } else {
      return memory.make<user_writer<Output>>();
    }
  }
};

template <class Destination>
event_sink* make_long_spans(byte_sink* out, scratch& memory) {
  event_sink* const writer = writer_of<Destination>::make(out, memory);
  return factory::make_adaptor<long_spans>(writer, Destination::longer_than_ns, memory);
}

template <class Destination>
consteval output_spec describe_output() noexcept {
  using writer = writer_of<Destination>;
  output_spec spec{writer::suffix, Destination::pattern.view(), Destination::only_on_demand,
                   writer::make};
  if constexpr (Destination::longer_than_ns >= 0) {
    spec.make = &make_long_spans<Destination>;
  } else {
    spec.is_binary = std::is_same_v<typename Destination::writer, binary_writer>;
    spec.is_json = std::is_same_v<typename Destination::writer, json_writer>;
  }
  return spec;
}

template <class Destinations>
struct TRACELET_DETAIL_LOCAL output_specs;
template <class... Destinations>
struct TRACELET_DETAIL_LOCAL output_specs<type_list<Destinations...>> {
  static constexpr output_spec all[sizeof...(Destinations)] = {describe_output<Destinations>()...};
};

// Where all the writers are linked anyway, a path's suffix chooses among them.
#if defined(TRACELET_DECLARATIONS_ONLY) || defined(TRACELET_IMPLEMENT) || \
    defined(TRACELET_DETAIL_ALL_FORMATS)

template <class Destinations>
inline constexpr bool is_one_own_file = false;
template <class Writer, fixed_string Suffix, fixed_string Pattern, bool OnDemand>
inline constexpr bool is_one_own_file<type_list<destination<Writer, Suffix, Pattern, OnDemand>>> =
    !Suffix.view().empty();

/// By way of the policies, since nvcc cannot write out a string that one template gave to another.
template <class... Outputs>
struct TRACELET_DETAIL_LOCAL formats : output_specs<destinations_t<output::tee<Outputs...>>> {};

template <class Policies>
TRACELET_DETAIL_INLINE std::span<output_spec const> other_formats() noexcept {
  if constexpr (!is_one_own_file<typename Policies::destinations>) {
    return {};
  } else if constexpr (Policies::plan.full_chunks == fate::written) {
    return formats<output::binary<>, output::perfetto<>>::all;
  } else {
    return formats<output::binary<>, output::perfetto<>, output::json<>>::all;
  }
}

#else

template <class Policies>
TRACELET_DETAIL_INLINE std::span<output_spec const> other_formats() noexcept {
  return {};
}

#endif

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
