#include <memory>

#include "command_line.hpp"

namespace tracelet {
inline namespace TRACELET_ABI {
namespace cli {

// Each is defined in the file of its name.
std::unique_ptr<subcommand> make_summary();
std::unique_ptr<subcommand> make_ops();
std::unique_ptr<subcommand> make_convert();
std::unique_ptr<subcommand> make_diff();
std::unique_ptr<subcommand> make_merge();
std::unique_ptr<subcommand> make_tensors();
std::unique_ptr<subcommand> make_report();

}  // namespace cli
}  // namespace TRACELET_ABI
}  // namespace tracelet

int main(int argc, char** argv) {
  using namespace tracelet::cli;
  std::unique_ptr<subcommand> const subcommands[] = {
      make_summary(), make_ops(),     make_convert(), make_diff(),
      make_merge(),   make_tensors(), make_report(),
  };
  return run_command_line(argc, argv, subcommands);
}
