#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <random>
#include <vector>

#include "operators.hpp"

namespace demo {

inline constexpr std::size_t width = 128;

inline matrix random_matrix(extent shape, std::mt19937& random) {
  float const limit = 1 / std::sqrt(static_cast<float>(shape.rows));
  std::uniform_real_distribution<float> spread(-limit, limit);
  matrix filled(shape);
  for (float& value : filled.values) value = spread(random);
  return filled;
}

/// One block of a transformer.
class block {
 public:
  explicit block(std::mt19937& random)
      : query_(random_matrix({width, width}, random)),
        key_(random_matrix({width, width}, random)),
        value_(random_matrix({width, width}, random)),
        up_(random_matrix({width, 4 * width}, random)),
        down_(random_matrix({4 * width, width}, random)) {}

  matrix operator()(matrix const& x) const { return feed_forward(attention(x)); }

 private:
  matrix attention(matrix const& x) const {
    TRACELET_FUNCTION(layers);
    matrix const input = normalize("norm", x);
    matrix const queries = multiply("query", input, query_);
    matrix const keys = transpose("transpose", multiply("key", input, key_));
    matrix const values = multiply("value", input, value_);
    matrix const shares =
        softmax("softmax", multiply("scores", queries, keys), 1 / std::sqrt(float{width}));
    return add("residual", multiply("mix", shares, values), x);
  }

  matrix feed_forward(matrix const& x) const {
    TRACELET_FUNCTION(layers);
    matrix const hidden = gelu("gelu", multiply("up", normalize("norm", x), up_));
    return add("residual", multiply("down", hidden, down_), x);
  }

  matrix query_, key_, value_, up_, down_;
};

/// A little transformer with random weights. It sorts a sequence into one of ten classes.
class network {
 public:
  explicit network(std::mt19937& random)
      : blocks_{block(random), block(random)}, classes_(random_matrix({width, 10}, random)) {}

  std::ptrdiff_t classify(matrix tokens) const {
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      TRACELET_SCOPE(layers, "block", arg<"index">(index));
      tokens = blocks_[index](tokens);
    }
    matrix const scores = multiply("classes", tokens, classes_);
    return std::ranges::max_element(scores.row(0)) - scores.row(0).begin();
  }

 private:
  std::vector<block> blocks_;
  matrix classes_;
};

}  // namespace demo
