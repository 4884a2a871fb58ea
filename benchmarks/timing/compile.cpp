// How long a file with one scope takes to compile, beside one that only includes <iostream>.

#include <sys/resource.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "harness/meters.hpp"
#include "harness/table.hpp"

namespace {

using namespace bench;

double compile_ms(std::string const& file, std::string const& flags) {
  std::string const command = "'" BENCH_COMPILER "' -std=c++20 -O2 -c -o compiled.o " + flags +
                              " -I'" BENCH_HEADERS "' '" BENCH_SOURCES "/" + file + "'";
  cpu_time const start = cpu_used(RUSAGE_CHILDREN);
  if (std::system(command.c_str()) != 0) throw std::runtime_error(command + " failed");
  cpu_time const end = cpu_used(RUSAGE_CHILDREN);
  return (end.user_ns + end.system_ns - start.user_ns - start.system_ns) / 1e6;
}

auto compiling(char const* file, char const* flags = "") {
  return [=]() -> figures {
    double const floor_before = compile_ms("iostream.cpp", "");
    double const ms = compile_ms(file, flags);
    double const floor = (floor_before + compile_ms("iostream.cpp", "")) / 2;
    return {ms / floor, ms, floor};
  };
}

}  // namespace

int main(int argc, char** argv) {
  return run({"Compiling a file with one scope",
              7,
              {{"CPU time, × `<iostream>`"}, {"The file, ms", 0}, {"`<iostream>`, ms", 0}},
              {{"active", "The drop-in", compiling("one_scope.cpp"), {7}},
               {"declarations_only",
                "With `TRACELET_DECLARATIONS_ONLY`",
                compiling("one_scope.cpp", "-DTRACELET_DECLARATIONS_ONLY"),
                {2}},
               {"core", "With `core.hpp`", compiling("core.cpp"), {1.3}},
               {"disabled",
                "With `TRACELET_DISABLE`",
                compiling("one_scope.cpp", "-DTRACELET_DISABLE"),
                {2.5}},
               {"declared", "With `TRACELET_DECLARE` alone", compiling("declared.cpp")},
               {"engine", "The file with `TRACELET_IMPLEMENT`",
                compiling("one_scope.cpp", "-DTRACELET_IMPLEMENT")}}},
             argc, argv);
}
