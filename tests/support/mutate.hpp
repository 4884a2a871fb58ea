#pragma once

#include <concepts>
#include <random>
#include <string>
#include <vector>

/// Visits copies of `sound` with a few changes each, the same on every run. The changes are near
/// bytes that are not 0, since most of a journal is unused.
void for_each_mutant(std::string const& sound, int count,
                     std::invocable<std::string const&> auto visit) {
  std::vector<std::size_t> used;
  for (std::size_t at = 0; at < sound.size(); ++at) {
    if (sound[at] != 0) used.push_back(at);
  }
  std::minstd_rand random(27);
  for (; count != 0; --count) {
    std::string bytes = sound;
    for (auto changes = 1 + random() % 4; changes != 0; --changes) {
      std::size_t const near = used[random() % used.size()],
                        at = (near + random() % 4) % bytes.size();
      std::size_t const from = used[random() % used.size()], size = 1 + random() % 8;
      switch (random() % 8) {
        case 0: bytes.resize(at + 1); break;
        case 1: bytes.insert(at, sound, from, size); break;
        case 2: bytes.replace(at, size, sound, from, size); break;
        case 3: bytes.replace(at, size, size, random() % 2 == 0 ? '\0' : '\xFF'); break;
        case 4: bytes[at] = static_cast<char>(random()); break;
        default: bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
      }
    }
    visit(bytes);
  }
}
