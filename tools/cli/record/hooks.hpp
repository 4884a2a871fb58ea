#pragma once

#include <string>
#include <vector>

// Has the programs that this process starts load the libraries of tools/hooks/.
namespace tracelet::cli {

/// Unless the user has chosen another tool for NVTX.
void hook_nvtx();

/// Throws if they are not installed.
void hook_operators(bool with_shapes);

/// Says which runtimes the hooks found, or why there may have been none in `program`.
void tell_runtimes(std::string const& folder, std::string const& program);

/// Whether a file of the folder is one that the hooks left.
bool is_left_by_hooks(std::string const& name);

}  // namespace tracelet::cli
