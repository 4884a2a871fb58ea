#pragma once

#include <memory>
#include <span>

#include "subcommand.hpp"

namespace tracelet {
inline namespace TRACELET_ABI {
namespace cli {

/// Runs the subcommand that the arguments name, and reports any error on stderr.
exit_status run_command_line(int argc, char** argv,
                             std::span<std::unique_ptr<subcommand> const> subcommands);

}  // namespace cli
}  // namespace TRACELET_ABI
}  // namespace tracelet
