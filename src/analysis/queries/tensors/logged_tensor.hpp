#pragma once

#include <tracelet/record/tensor_walk.hpp>
#include "analysis/base/numbers.hpp"
#include "analysis/base/value_text.hpp"

namespace tracelet::analysis {

/// What a trace says of one logged tensor. A logged number is an f64 tensor without dimensions.
struct logged_tensor {
  std::string_view name;
  std::optional<std::int64_t> id = {}, index = {}, step = {};
  std::int64_t time_ns = 0;
  std::uint32_t pid = 0;
  std::optional<std::int64_t> rank = {};  // only in a merged trace
  /// Without a rank: its process's place among those that logged, as the file has them.
  std::uint32_t process = 0;
  /// How many of this name, id, index, rank and process came before it.
  std::uint64_t occurrence = 0;

  dtype type = dtype::f64;
  std::string_view shape = "[]";  // as JSON
  std::int64_t elements = 1;      // negative if the program gave a view that cannot be read
  std::optional<tensor_statistics> statistics = {};
  std::optional<double> scalar = {};
  std::uint64_t data_id = 0;  // 0 if its bytes were not recorded
  bool data_omitted = false;  // although they were asked for

  bool holds_nan() const noexcept { return statistics && statistics->nan != 0; }
  bool holds_infinity() const noexcept { return statistics && statistics->infinite != 0; }
};

inline std::optional<std::int64_t> integer_member(field_list fields, std::string_view key) {
  return parse_scaled(member_text(fields, key), 0);
}

/// Through its text, so that a float is the same number from a JSON file as from a binary one.
inline std::optional<double> real_member(field_list fields, std::string_view key) {
  return parse_real(member_text(fields, key));
}

inline field_list whole_member(field_list fields, std::string_view key) {
  field const* const value = find_field(fields, key);
  return value != nullptr ? whole_value(fields, *value) : field_list();
}

inline std::optional<dtype> dtype_named(std::string_view name) noexcept {
  for (int number = 0; number <= static_cast<int>(dtype::boolean); ++number) {
    if (auto const type = static_cast<dtype>(number); name == facts_of(type).name) return type;
  }
  return std::nullopt;
}

/// Negative unless `shape` is an array of sizes.
inline std::int64_t elements_in(field_list shape) {
  if (shape.size() < 2 || shape.front().kind != field_kind::array) return -1;
  std::vector<std::int64_t> sizes;
  for (field const& size : shape.subspan(1, shape.size() - 2)) {
    if (!size.is_number() || size.is_real()) return -1;
    sizes.push_back(size.as_integer());
  }
  return element_count(tensor(&sizes, dtype::u8, sizes));
}

/// Takes the members of a "tensor" argument. False if they describe none.
inline bool read_tensor(field_list members, logged_tensor& into) {
  std::optional<dtype> const type = dtype_named(member_text(members, "dtype"));
  if (!type) return false;
  into.type = *type;
  bool const invalid = find_field(members, "invalid") != nullptr;
  into.elements = invalid ? -1 : elements_in(whole_member(members, "shape"));
  into.data_id = parse_number<std::uint64_t>(member_text(members, "data")).value_or(0);
  into.data_omitted = find_field(members, "data_omitted") != nullptr;
  auto const nan = integer_member(members, "nan"), infinite = integer_member(members, "inf");
  if (nan && infinite && *nan >= 0 && *nan <= into.elements && *infinite >= 0) {
    into.statistics = {.least = real_member(members, "min").value_or(0),
                       .greatest = real_member(members, "max").value_or(0),
                       .mean = real_member(members, "mean").value_or(0),
                       .finite = into.elements - *nan - *infinite,
                       .nan = *nan,
                       .infinite = *infinite};
  }
  return true;
}

/// Takes an instant's arguments. False unless they are a number called "value", and at most an id.
inline bool read_scalar(field_list args, logged_tensor& into) {
  field const* const value = find_field(args, "value");
  if (value == nullptr || args.size() != (into.id ? 2U : 1U)) return false;
  into.scalar = real_member(args, "value");
  // JSON has quotes around NaN and infinity. Any other text is no number.
  if (!into.scalar || (value->kind == field_kind::text && is_finite(*into.scalar))) return false;
  into.statistics = measure_tensor(tensor(&*into.scalar, {}), 1);
  return true;
}

}  // namespace tracelet::analysis
