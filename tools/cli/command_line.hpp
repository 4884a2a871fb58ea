#pragma once

#include <memory>
#include <span>

#include "subcommand.hpp"

namespace tracelet::inline TRACELET_ABI::cli {

/// Runs the subcommand that the arguments name, and reports any error on stderr.
exit_status run_command_line(int argc, char** argv,
                             std::span<std::unique_ptr<subcommand> const> subcommands);

}
