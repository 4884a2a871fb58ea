#pragma once

// Each operator's span is named after its node in the network, and has the argument `op_name`,
// which is all that `tracelet ops` needs.

#include <algorithm>
#include <boost/hana/define_struct.hpp>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "trace.hpp"

namespace demo {

/// A Hana struct can be an argument as it is. It shows as an object with these fields.
struct extent {
  BOOST_HANA_DEFINE_STRUCT(extent, (std::size_t, rows), (std::size_t, columns));
};

struct matrix {
  explicit matrix(extent size) : shape(size), values(size.rows * size.columns) {}

  std::span<float> row(std::size_t r) { return {&values[r * shape.columns], shape.columns}; }
  std::span<float const> row(std::size_t r) const {
    return {&values[r * shape.columns], shape.columns};
  }

  extent shape;
  std::vector<float> values;
};

inline matrix multiply(std::string_view node, matrix const& a, matrix const& b) {
  TRACELET_SCOPE_DYNAMIC(operators, node, arg<"op_name">("MatMul"), arg<"a">(a.shape),
                         arg<"b">(b.shape));
  TRACELET_CHECK(a.shape.columns == b.shape.rows, node, " got ", a.shape.columns, " columns");
  matrix product({a.shape.rows, b.shape.columns});
  for (std::size_t r = 0; r < a.shape.rows; ++r) {
    float* const sums = product.row(r).data();
    for (std::size_t k = 0; k < a.shape.columns; ++k) {
      float const factor = a.row(r)[k];
      float const* const terms = b.row(k).data();
      for (std::size_t c = 0; c < b.shape.columns; ++c) sums[c] += factor * terms[c];
    }
  }
  return product;
}

inline matrix transpose(std::string_view node, matrix const& x) {
  TRACELET_SCOPE_DYNAMIC(operators, node, arg<"op_name">("Transpose"), arg<"x">(x.shape));
  matrix turned({x.shape.columns, x.shape.rows});
  for (std::size_t r = 0; r < x.shape.rows; ++r) {
    for (std::size_t c = 0; c < x.shape.columns; ++c) turned.row(c)[r] = x.row(r)[c];
  }
  return turned;
}

inline matrix add(std::string_view node, matrix a, matrix const& b) {
  TRACELET_SCOPE_DYNAMIC(operators, node, arg<"op_name">("Add"), arg<"x">(a.shape));
  std::ranges::transform(a.values, b.values, a.values.begin(), std::plus());
  return a;
}

inline matrix gelu(std::string_view node, matrix x) {
  TRACELET_SCOPE_DYNAMIC(operators, node, arg<"op_name">("Gelu"), arg<"x">(x.shape));
  for (float& value : x.values) value *= (1 + std::erf(value / std::sqrt(2.0F))) / 2;
  return x;
}

inline matrix softmax(std::string_view node, matrix x, float scale) {
  TRACELET_SCOPE_DYNAMIC(operators, node, arg<"op_name">("Softmax"), arg<"x">(x.shape),
                         arg<"scale">(scale));
  for (std::size_t r = 0; r < x.shape.rows; ++r) {
    float const largest = std::ranges::max(x.row(r));
    float sum = 0;
    for (float& value : x.row(r)) sum += value = std::exp((value - largest) * scale);
    for (float& value : x.row(r)) value /= sum;
  }
  return x;
}

inline matrix normalize(std::string_view node, matrix x) {
  TRACELET_SCOPE_DYNAMIC(operators, node, arg<"op_name">("RMSNorm"), arg<"x">(x.shape));
  for (std::size_t r = 0; r < x.shape.rows; ++r) {
    std::span<float> const row = x.row(r);
    float const squares = std::inner_product(row.begin(), row.end(), row.begin(), 0.0F);
    float const size = std::sqrt(squares / static_cast<float>(row.size()) + 1e-6F);
    for (float& value : row) value /= size;
  }
  return x;
}

}  // namespace demo
