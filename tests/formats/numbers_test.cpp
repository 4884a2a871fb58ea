#include <doctest/doctest.h>

#include <random>
#include <string>
#include <tracelet/format/json/text.hpp>
#include <vector>

namespace {

using namespace tracelet::detail;

TEST_CASE("integers and times are written as the standard library writes them") {
  std::vector<std::uint64_t> values{UINT64_MAX, INT64_MAX};
  for (std::uint64_t i = 0; i < 10'000; ++i) values.push_back(i * 10'001);
  for (std::uint64_t power = 1; power <= UINT64_MAX / 10; power *= 10) {
    values.insert(values.end(), {power - 1, power, power * 10 + 1});
  }
  std::mt19937_64 random(14);
  for (unsigned i = 0; i < 10'000; ++i) values.push_back(random() >> i % 64);

  for (std::uint64_t const value : values) {
    char text[number_bound];
    REQUIRE(std::string(text, put_integer(text, value)) == std::to_string(value));
    auto const ns = static_cast<std::int64_t>(value & INT64_MAX);
    std::string const time =
        std::to_string(ns / 1000) + "." + std::to_string(1000 + ns % 1000).substr(1);
    REQUIRE(std::string(text, put_microseconds(text, ns)) == time);
    if (ns != 0) REQUIRE(std::string(text, put_microseconds(text, -ns)) == "-" + time);
  }
}

}  // namespace
