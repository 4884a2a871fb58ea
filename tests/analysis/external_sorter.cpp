#include "analysis/base/external_sorter.hpp"

#include <doctest/doctest.h>

#include <random>

TEST_CASE("values are sorted across the runs of a temporary file") {
  for (std::size_t const count : {0U, 1U, 64U * 1024, 300'000U}) {
    std::minstd_rand random(1);
    std::vector<std::uint64_t> expected, got;
    tracelet::analysis::external_sorter<std::uint64_t> sorter;
    while (expected.size() < count) sorter.add(expected.emplace_back(random() % 100'000));
    sorter.finish([&](std::uint64_t value) { got.push_back(value); });
    std::sort(expected.begin(), expected.end());
    CHECK(got == expected);
  }
}
