#pragma once

#include <new>
#include <tracelet/format/binary/writer.hpp>
#include <tracelet/format/json/writer.hpp>
#include <tracelet/format/long_spans.hpp>
#include <tracelet/format/perfetto/writer.hpp>
#include <tracelet/format/summary_writer.hpp>
#include <tracelet/output/concept.hpp>
#include <tracelet/runtime/setup.hpp>

// From the output policies to the writers that they name.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class Output>
class user_writer final : public event_sink {
 public:
  explicit user_writer(scratch& /*memory*/) requires(!writes_file<Output>) : output_() {}
  user_writer(byte_sink& out, scratch& /*memory*/) requires writes_file<Output> : output_(out) {}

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
inline constexpr std::string_view suffix_of = Destination::suffix.view();
template <class Destination, writes_file Output>
inline constexpr std::string_view suffix_of<Destination, user_writer<Output>> = Output::suffix;

template <class Destination>
TRACELET_DETAIL_COLD event_sink* make_writer([[maybe_unused]] byte_sink* out, scratch& memory) {
  using plain = typename Destination::writer;
  using writer = std::conditional_t<(Destination::longer_than_ns < 0), plain,
                                    long_spans<plain, Destination::longer_than_ns>>;
  static_assert(alignof(writer) <= alignof(std::max_align_t),
                "tracelet: an output may not be over-aligned");
  struct place {  // given back if a user's constructor throws
    scratch& from;
    void* at = from.resize(nullptr, 0, sizeof(writer));
    ~place() { from.release(at); }
  } room{memory};
  if (room.at == nullptr) return nullptr;
  writer* made = nullptr;
  if constexpr (suffix_of<Destination>.empty()) {
    made = new (room.at) writer(memory);
  } else {
    made = new (room.at) writer(*out, memory);
  }
  room.at = nullptr;
  return made;
}

template <class Destinations>
struct TRACELET_DETAIL_LOCAL output_specs;
template <class... Destinations>
struct TRACELET_DETAIL_LOCAL output_specs<type_list<Destinations...>> {
  static constexpr output_spec all[] = {{suffix_of<Destinations>, Destinations::pattern.view(),
                                         Destinations::only_on_demand,
                                         &make_writer<Destinations>}...};
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
