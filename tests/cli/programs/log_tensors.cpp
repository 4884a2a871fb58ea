// Logs the views of a file's bytes that standard input describes, one to a line:
//
//   NAME DTYPE FIRST_BYTE RANK SIZES... STRIDES...
//
// DTYPE is the number of a `tracelet::dtype`. The line "loss NUMBER" logs a scalar. After "hang",
// the program waits inside two scopes to be killed.

#include <chrono>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <thread>
#include <tracelet/tracelet.hpp>
#include <vector>

using trace = tracelet::tracer<tracelet::storage::mapped<>>;

namespace {

template <class T>
T next() {
  T value{};
  std::cin >> value;
  return value;
}

void log_view(std::string const& name, std::string const& bytes) {
  auto const type = static_cast<tracelet::dtype>(next<int>());
  char const* const first = bytes.data() + next<std::size_t>();
  std::vector<std::int64_t> shape(next<std::size_t>()), strides(shape.size());
  for (std::int64_t& size : shape) size = next<std::int64_t>();
  for (std::int64_t& stride : strides) stride = next<std::int64_t>();
  TRACELET_VALUE(trace, name, tracelet::tensor(first, type, shape, strides));
}

void hang() {
  TRACELET_FUNCTION(trace);
  std::cout << "hanging" << std::endl;
  std::this_thread::sleep_for(std::chrono::minutes(1));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::ifstream file(argv[1], std::ios::binary);
  std::string const bytes(std::istreambuf_iterator<char>(file), {});
  TRACELET_FUNCTION(trace);
  for (std::string name; std::cin >> name;) {
    if (name == "hang") {
      hang();
    } else if (name == "loss") {
      float const loss = std::stof(next<std::string>());
      TRACELET_VALUE(trace, name, loss);
    } else {
      log_view(name, bytes);
    }
  }
}
