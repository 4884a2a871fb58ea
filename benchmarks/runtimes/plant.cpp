// A library to preload into llama.cpp, which slows one operator. PLANT_SHARE is the share of each
// call's time that is added. With PLANT_EVERY=N, only each Nth call is slowed, by N such shares.

#include <chrono>
#include <cstdlib>
#include <cstring>

#include "ggml/original.hpp"

namespace {

double setting(char const* name, double otherwise) {
  char const* const text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any
  return text != nullptr ? std::strtod(text, nullptr) : otherwise;
}

bool is_chosen(char const* name) {
  char const* const chosen = std::getenv("PLANT_IN");  // NOLINT(concurrency-mt-unsafe): the same
  return chosen != nullptr && std::strstr(name, chosen) != nullptr;
}

template <char const* Name>
void compute(void const* caller, void* parameters, void* node) {
  using clock = std::chrono::steady_clock;
  static double const share = is_chosen(Name) ? setting("PLANT_SHARE", 0) : 0;
  static auto const every = static_cast<unsigned>(setting("PLANT_EVERY", 1));
  thread_local unsigned calls = 0;
  thread_local clock::duration taken{};
  auto const start = clock::now();
  reinterpret_cast<void (*)(void*, void*)>(
      tracelet::hooks::ggml::original<Name>::for_caller(caller))(parameters, node);
  auto const end = clock::now();
  if (end - start < std::chrono::milliseconds(1)) taken += end - start;  // or it was interrupted
  if (++calls % every != 0) return;
  while (clock::now() < end + taken * share) continue;
  taken = {};
}

}  // namespace

extern "C" void ggml_compute_forward_mul_mat(void* parameters, void* node) {
  static constexpr char name[] = "ggml_compute_forward_mul_mat";
  compute<name>(__builtin_return_address(0), parameters, node);
}

extern "C" void ggml_compute_forward_flash_attn_ext(void* parameters, void* node) {
  static constexpr char name[] = "ggml_compute_forward_flash_attn_ext";
  compute<name>(__builtin_return_address(0), parameters, node);
}
