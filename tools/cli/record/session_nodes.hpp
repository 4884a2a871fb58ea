#pragma once

#include <memory>

#include "analysis/base/notes.hpp"

namespace tracelet::cli {

/// Passes a trace on to `next`, with the nodes of the profiles that ONNX Runtime left in `folder`.
/// Each goes into the span of its session's call, so those of a call that was not recorded are left
/// out.
std::unique_ptr<event_sink> with_session_nodes(event_sink& next, std::string const& folder,
                                               bool with_shapes);

}  // namespace tracelet::cli
