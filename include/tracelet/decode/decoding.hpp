#pragma once

#include <tracelet/decode/loose_spans.hpp>
#include <tracelet/decode/payload.hpp>
#include <tracelet/decode/stray_survey.hpp>
#include <tracelet/event/event_sink.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// What the decoders of a trace's threads share.
struct decoding {
  TRACELET_DETAIL_COLD decoding(snapshot& source, scratch& memory) noexcept
      : from(&source),
        reader(source.sites, memory),
        loose(memory),
        strays(source, reader, memory) {}

  snapshot* from;
  event_sink* sink = nullptr;
  payload_reader reader;
  loose_spans loose;
  stray_survey strays;
  event leaves[16];  // for one call of `write_leaves`
  bool damaged = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
