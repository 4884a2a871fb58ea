#pragma once

#include <array>
#include <cstdint>
#include <memory>

// What PyTorch's library expects of a RecordFunction's observer. One build of ours serves many of
// its versions, so its headers cannot be used. _hooks/pytorch.py lists those that agree.
namespace tracelet::hooks::torch {

struct record_function;

/// What a start leaves for its end. PyTorch deletes it.
struct observer_context {
  virtual ~observer_context() = default;
};

struct callback {
  static constexpr std::size_t user_scope = 7;  // of `record_function`; the others are operators'

  std::unique_ptr<observer_context> (*start)(record_function const&);
  void (*end)(record_function const&, observer_context*);
  double sampling = 1;
  std::array<bool, 10> scopes = {true, true, true, true, true, true, true, true, true, true};
  bool needs_inputs = false, needs_outputs = false, needs_ids = false;
};

struct library {
  std::uint64_t (*add_global_callback)(callback);
  void (*remove_callback)(std::uint64_t handle);
  char const* (*name)(record_function const*);
};

}  // namespace tracelet::hooks::torch
