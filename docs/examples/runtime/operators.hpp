#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <tracelet/tracelet.hpp>
#include <vector>

namespace runtime {

/// Dense and row-major.
struct matrix {
  matrix(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), values(rows * columns) {}

  std::span<float> row(std::size_t at) { return {&values[at * columns], columns}; }
  float operator()(std::size_t r, std::size_t c) const { return values[r * columns + c]; }

  std::size_t rows, columns;
  std::vector<float> values;
};

inline matrix matmul(matrix const& x, matrix const& weights) {
  matrix y(x.rows, weights.columns);
  for (std::size_t r = 0; r < x.rows; ++r) {
    std::span<float> const sums = y.row(r);
    for (std::size_t k = 0; k < x.columns; ++k) {
      for (std::size_t c = 0; c < y.columns; ++c) sums[c] += x(r, k) * weights(k, c);
    }
  }
  return y;
}

inline matrix gelu(matrix x) {
  for (float& v : x.values) v *= (1 + std::erf(v / std::sqrt(2.0F))) / 2;
  return x;
}

inline matrix layer_norm(matrix x) {
  auto const count = static_cast<float>(x.columns);
  for (std::size_t r = 0; r < x.rows; ++r) {
    std::span<float> const row = x.row(r);
    float const mean = std::accumulate(row.begin(), row.end(), 0.0F) / count;
    for (float& v : row) v -= mean;
    float const variance = std::inner_product(row.begin(), row.end(), row.begin(), 0.0F) / count;
    for (float& v : row) v /= std::sqrt(variance + 1e-5F);
  }
  return x;
}

inline matrix softmax(matrix x) {
  for (std::size_t r = 0; r < x.rows; ++r) {
    std::span<float> const row = x.row(r);
    float const largest = *std::max_element(row.begin(), row.end());
    for (float& v : row) v = std::exp(v - largest);
    float const sum = std::accumulate(row.begin(), row.end(), 0.0F);
    for (float& v : row) v /= sum;
  }
  return x;
}

}  // namespace runtime

/// Lets TRACELET_VALUE take a matrix as it is.
template <>
struct tracelet::arg_traits<runtime::matrix> {
  static tensor convert(runtime::matrix const& m) {
    return {m.values.data(), std::array{m.rows, m.columns}};
  }
};
