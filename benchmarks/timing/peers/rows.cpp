#include "timing/peers/rows.hpp"

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

figures printed_by(std::string const& command) {
  std::FILE* const output = ::popen(command.c_str(), "r");
  if (output == nullptr) throw std::runtime_error("cannot run " + command);
  figures found{};
  bool whole = true;
  for (double& figure : found) whole = whole && std::fscanf(output, "%lf", &figure) == 1;
  if (::pclose(output) != 0 || !whole) throw std::runtime_error(command + " failed");
  return found;
}

void add_peer(std::vector<row>& rows, std::string const& id, std::string const& title,
              char const* setting) {
  char const* const command = std::getenv(setting);
  if (command == nullptr) return;
  auto const add = [&](std::string const& name, char const* what) {
    rows.push_back({id + "_" + name, title + ": " + what,
                    [whole = command + (" " + name)] { return printed_by(whole); }});
  };
  add("empty", "empty span");
  add("integers", "two integers");
  add("name", "run-time name");
  if (id == "tracy") add("operator", "run-time name and four integers");
}

}  // namespace

void add_peers(std::vector<row>& rows) {
  add_peer(rows, "naive", "Mutex and vector", "BENCH_NAIVE");
  add_peer(rows, "tracy", "Tracy, with no capture attached", "BENCH_TRACY");
  add_peer(rows, "lttng", "LTTng-UST", "BENCH_LTTNG");
}

}  // namespace bench
