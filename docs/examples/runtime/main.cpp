// A small inference runtime that leaves its tracing built in. The environment alone chooses what it
// records, here the data of layers 10 to 19 in steps 100 to 110:
//
//   export TRACELET_FILTER=id:10..20 TRACELET_SCHEDULE=skip=100,active=11,repeat=1
//   export TRACELET_TENSORS=data
//   TRACELET_OUTPUT='good{n}.json' example-runtime
//   TRACELET_OUTPUT='bad{n}.json' example-runtime --break 13
//   tracelet tensors good1.json bad1.json

#include <cstdint>
#include <cstdio>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <tracelet/tracelet.hpp>
#include <vector>

#include "operators.hpp"

namespace {

using runtime::matrix;
using trace = tracelet::tracer<>;

constexpr std::size_t batch = 4, width = 32, layer_count = 25;
constexpr int step_count = 120;

struct layer {
  char const* name;
  std::function<matrix(matrix const&)> run;
};

// Not a standard distribution, whose numbers differ from one library to the next.
matrix random_matrix(std::size_t rows, std::mt19937& random) {
  matrix m(rows, width);
  for (float& v : m.values) v = static_cast<float>(random() % 2001) / 2000 - 0.5F;
  return m;
}

std::vector<layer> make_model(std::mt19937& random) {
  std::vector<layer> layers;
  while (layers.size() + 1 < layer_count) {
    layers.push_back({"matmul", [weights = random_matrix(width, random)](matrix const& x) {
                        return runtime::matmul(x, weights);
                      }});
    layers.push_back({"gelu", runtime::gelu});
    layers.push_back({"layer_norm", runtime::layer_norm});
  }
  layers.push_back({"softmax", runtime::softmax});
  return layers;
}

/// Gives a layer the fault of a kernel that stops one element short, and leaves `rest` there.
void break_layer(layer& broken, float rest) {
  broken.run = [rest, right = broken.run](matrix const& x) {
    matrix y = right(x);
    y.values.back() = rest;
    return y;
  };
}

matrix infer(std::vector<layer> const& layers, matrix x) {
  TRACELET_FUNCTION(trace);
  for (std::size_t id = 0; id < layers.size(); ++id) {
    {
      TRACELET_SCOPE_DYNAMIC(trace, tracelet::with_id(layers[id].name, id));
      x = layers[id].run(x);
    }
    TRACELET_VALUE(trace, tracelet::with_id(layers[id].name, id), x);
  }
  return x;
}

bool apply_option(std::vector<layer>& layers, std::string_view option, std::string_view number) {
  for (std::size_t id = 0; id < layers.size(); ++id) {
    if (number != std::to_string(id) || (option != "--break" && option != "--nan")) continue;
    break_layer(layers[id], option == "--nan" ? NAN : 0);
    return true;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  std::mt19937 random(1);
  std::vector<layer> layers = make_model(random);
  if (argc != 1 && (argc != 3 || !apply_option(layers, argv[1], argv[2]))) {
    std::fprintf(stderr, "usage: example-runtime [--break LAYER | --nan LAYER], from 0 to %zu\n",
                 layers.size() - 1);
    return 2;
  }
  double sum = 0;
  for (int step = 0; step < step_count; ++step) {
    sum += infer(layers, random_matrix(batch, random)).values.back();
    trace::step();
  }
  std::printf("mean probability of the last class: %.6f\n", sum / step_count);
}
