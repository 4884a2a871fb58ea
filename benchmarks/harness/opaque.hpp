#pragma once

#include <string_view>

namespace bench {

/// No instruction, but it may have changed any memory, as a real span's body may. Without it the
/// compiler would merge a span's end with its begin.
inline void unknown_work() { asm volatile("" : : : "memory"); }

/// 16 bytes, of which the compiler knows neither the text nor the length.
inline std::string_view run_time_name() {
  std::string_view const name = "encoder.layer.12";
  char const* text = name.data();
  std::size_t size = name.size();
  asm volatile("" : "+r"(text), "+r"(size));
  return {text, size};
}

}  // namespace bench
