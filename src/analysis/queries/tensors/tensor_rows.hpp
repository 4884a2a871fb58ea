#pragma once

#include <fmt/core.h>

#include "analysis/queries/row_types.hpp"
#include "analysis/queries/tensors/tensor_pairs.hpp"

namespace tracelet::analysis {

struct tensor_row {
  BOOST_HANA_DEFINE_STRUCT(tensor_row, (std::string, name), (std::optional<std::int64_t>, rank),
                           (std::optional<std::int64_t>, step), (std::optional<std::int64_t>, id),
                           (std::optional<std::int64_t>, index), (std::uint64_t, occurrence),
                           (std::string, dtype), (std::string, shape), (std::optional<double>, min),
                           (std::optional<double>, max), (std::optional<double>, mean),
                           (std::optional<std::int64_t>, nan), (std::optional<std::int64_t>, inf),
                           (std::string, detail), (std::optional<std::string>, file),
                           (std::optional<std::string>, first_nan));
};

struct tensor_pair_row {
  BOOST_HANA_DEFINE_STRUCT(tensor_pair_row, (std::string, name),
                           (std::optional<std::int64_t>, rank), (std::optional<std::int64_t>, step),
                           (std::optional<std::int64_t>, id), (std::optional<std::int64_t>, index),
                           (std::uint64_t, occurrence), (std::optional<std::string>, compared),
                           (std::optional<double>, max_error), (std::optional<double>, mse),
                           (std::optional<double>, snr_db), (std::optional<double>, cosine),
                           (std::string, verdict), (std::optional<std::string>, first_nan));
};

inline tensor_row make_tensor_row(logged_tensor const& t, bool has_data) {
  tensor_statistics const s = t.statistics.value_or(tensor_statistics());
  auto const given = [](bool known, auto value) {
    return known ? std::optional(value) : std::nullopt;
  };
  bool const measured = t.statistics.has_value();
  return {std::string(t.name),
          t.rank,
          t.step,
          t.id,
          t.index,
          t.occurrence,
          facts_of(t.type).name,
          std::string(t.shape),
          given(s.finite > 0, s.least),
          given(s.finite > 0, s.greatest),
          given(s.finite > 0, s.mean),
          given(measured, s.nan),
          given(measured, s.infinite),
          has_data   ? "data"
          : measured ? "statistics"
                     : "shape",
          std::nullopt,
          std::nullopt};
}

inline tensor_pair_row make_tensor_pair_row(tensor_pair const& pair) {
  logged_tensor const& t = pair.either();
  tensor_difference const& d = pair.difference;
  return {std::string(t.name),
          t.rank,
          t.step,
          t.id,
          t.index,
          t.occurrence,
          pair.matched() ? std::optional(std::string(pair.compared)) : std::nullopt,
          d.max_error,
          d.mse,
          d.snr_db,
          d.cosine,
          std::string(pair.verdict()),
          pair.first_nan};
}

/// Such as "matmul, id 13, occurrence 0, step 100".
inline std::string tensor_label(logged_tensor const& t) {
  auto const part = [](std::string_view what, std::optional<std::int64_t> number) {
    return number ? fmt::format(", {} {}", what, *number) : "";
  };
  return fmt::format("{}{}{}{}, occurrence {}{}", t.name, part("rank", t.rank), part("id", t.id),
                     part("index", t.index), t.occurrence, part("step", t.step));
}

inline std::vector<tensor_row> tensor_rows(tensor_log& log) {
  std::vector<tensor_row> rows;
  for (logged_tensor const& t : log.tensors()) {
    rows.push_back(make_tensor_row(t, log.has_data(t)));
    if (t.holds_nan() && log.has_data(t))
      rows.back().first_nan = first_nan_index({t.type, log.data(t)}, t.shape);
  }
  return rows;
}

}  // namespace tracelet::analysis
