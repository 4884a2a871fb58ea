#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

[[gnu::noinline]] double time_ns(auto const& work) {
  constexpr int count = 20'000;
  auto const start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
             .count() /
         count;
}

/// Prints a row: the median ratio of the two, and what the second took then.
void compare(char const* title, auto const& with, auto const& without, std::size_t count = 201) {
  std::vector<std::pair<double, double>> rounds(count);
  for (auto& [ratio, bare_ns] : rounds) {
    bare_ns = time_ns(without);
    ratio = time_ns(with) / bare_ns;
  }
  std::sort(rounds.begin(), rounds.end());
  std::printf("| %s | %.2f | %.1f |\n", title, rounds[count / 2].first, rounds[count / 2].second);
}
