#pragma once

// Records what ExecuTorch runs. The manual is docs/executorch.md.

#include <tracelet/executorch/allocator.hpp>
#include <tracelet/executorch/event_tracer.hpp>
#include <tracelet/tracelet.hpp>
