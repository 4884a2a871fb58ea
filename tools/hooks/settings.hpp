#pragma once

// What `record --operators` and its hooks tell each other. Python's `_hooks` has the same words.
namespace tracelet::hooks {

/// Where the hooks leave their files.
inline constexpr char const* folder_setting = "TRACELET_HOOKS_FOLDER";
/// Set for `--shapes`.
inline constexpr char const* shapes_setting = "TRACELET_HOOKS_SHAPES";

/// An empty file for each runtime, whose name follows this.
inline constexpr char const* found_prefix = ".found-";
/// ONNX Runtime's profiles: this, a session's number, a dash, and its start since the Unix epoch.
inline constexpr char const* profile_prefix = ".onnxruntime-";

/// The span around each call of a session has this category, and these two arguments.
inline constexpr char const* session_category = "onnxruntime";
inline constexpr char session_key[] = "session", wall_clock_key[] = "wall_ns";

}  // namespace tracelet::hooks
