#pragma once

#include <fmt/core.h>

#include <cmath>
#include <tracelet/record/tensor_walk.hpp>
#include "analysis/base/numbers.hpp"

namespace tracelet::analysis {

/// As in NumPy's `isclose`.
struct tolerance {
  double absolute = 1e-5, relative = 1e-5;

  bool allows(double reference, double other) const noexcept {
    return other == reference || (std::isnan(other) && std::isnan(reference)) ||
           std::abs(other - reference) <= absolute + relative * std::abs(reference);
  }
};

/// A measure is empty where it has no meaning, as the direction of a tensor of zeros has none.
struct tensor_difference {
  bool past_tolerance = false;
  bool infinities_differ = false;  // those that both have, as in a mask, are no fault
  std::optional<double> max_error = {}, mse = {}, snr_db = {}, cosine = {};
};

/// Row-major elements.
struct tensor_bytes {
  dtype type;
  std::string_view bytes;

  std::size_t size() const noexcept { return bytes.size() / facts_of(type).size; }
  double operator[](std::size_t at) const noexcept {
    return read_element(type, bytes.data() + at * facts_of(type).size);
  }
};

/// Such as "[2,17]". `shape` is a JSON array of the tensor's sizes.
inline std::optional<std::string> first_nan_index(tensor_bytes data, std::string_view shape) {
  std::size_t at = 0;
  while (at < data.size() && !std::isnan(data[at])) ++at;
  if (at == data.size()) return std::nullopt;
  std::string index;
  std::size_t stride = data.size();
  for (shape = shape.substr(1, shape.size() - 2); !shape.empty(); at %= stride) {
    stride = std::max<std::size_t>(
        stride /
            std::max<std::size_t>(parse_number<std::size_t>(take_until(shape, ',')).value_or(1), 1),
        1);
    index += fmt::format("{}{}", index.empty() ? "" : ",", at / stride);
  }
  return fmt::format("[{}]", index);
}

/// The tensors have one size. The measures are over the places where both are finite; elsewhere,
/// they must be the same.
inline tensor_difference compare_data(tensor_bytes reference, tensor_bytes other, tolerance limit) {
  tensor_difference result;
  // Where long double is wider, even the squares of the largest doubles fit.
  long double signal = 0, other_signal = 0, noise = 0, product = 0, count = 0;
  double max_error = 0;
  for (std::size_t at = 0, size = reference.size(); at < size; ++at) {
    double const a = reference[at], b = other[at];
    if (!std::isfinite(a) || !std::isfinite(b)) {
      if (a != b && !(std::isnan(a) && std::isnan(b))) result.past_tolerance = true;
      if (a != b && (std::isinf(a) || std::isinf(b))) result.infinities_differ = true;
      continue;
    }
    if (!limit.allows(a, b)) result.past_tolerance = true;
    max_error = std::max(max_error, std::abs(b - a));
    long double const x = a, y = b;
    signal += x * x;
    other_signal += y * y;
    noise += (y - x) * (y - x);
    product += x * y;
    ++count;
  }
  if (count == 0) return result;
  result.max_error = max_error;
  result.mse = static_cast<double>(noise / count);
  result.snr_db = noise == 0 ? HUGE_VAL : static_cast<double>(10 * std::log10(signal / noise));
  if (signal != 0 && other_signal != 0) {
    long double const cosine = product / std::sqrt(signal) / std::sqrt(other_signal);
    result.cosine = std::clamp(static_cast<double>(cosine), -1.0, 1.0);
  }
  return result;
}

/// Among finite tensors, some element differs by at least as much as the min, the max or the mean.
inline tensor_difference compare_statistics(tensor_statistics const& reference,
                                            tensor_statistics const& other, tolerance limit) {
  tensor_difference result;
  result.infinities_differ = reference.infinite != other.infinite;
  result.past_tolerance = reference.nan != other.nan || result.infinities_differ;
  if (reference.finite <= 0 || other.finite <= 0) return result;
  // A mean near zero says nothing of the size of its elements, and so of their rounding.
  double const largest = std::max(std::abs(reference.least), std::abs(reference.greatest));
  double const mean_error = std::abs(other.mean - reference.mean);
  result.past_tolerance = result.past_tolerance || !limit.allows(reference.least, other.least) ||
                          !limit.allows(reference.greatest, other.greatest) ||
                          mean_error > limit.absolute + limit.relative * largest;
  result.max_error = std::max({std::abs(other.least - reference.least),
                               std::abs(other.greatest - reference.greatest), mean_error});
  return result;
}

}  // namespace tracelet::analysis
