#include "timing/peers/rows.hpp"

#include <cstdlib>
#include <string>

namespace bench {
namespace {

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
