#pragma once

#include <fmt/core.h>

#include <bit>
#include <tracelet/base/varint.hpp>
#include <tracelet/output/byte_sink.hpp>

#include "analysis/queries/tensors/tensor_difference.hpp"

namespace tracelet::analysis {

/// The header of NumPy's format, version 1.0. `shape` is a JSON array of at most 16 integers.
inline std::string npy_header(dtype type, std::string_view shape) {
  constexpr std::string_view magic("\x93NUMPY\x01\x00", 8);
  std::string_view const sizes = shape.substr(1, shape.size() - 2);
  dtype_facts const facts = facts_of(type);  // "f", "i", "u" and "b" are NumPy's letters too
  std::string text =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  std::endian::native == std::endian::little ? "<" : ">",
                  std::string_view(facts.name, 1), facts.size, sizes, sizes.empty() ? "" : ",");
  char size[2];
  text.append(63 - (magic.size() + sizeof size + text.size()) % 64, ' ').push_back('\n');
  put_little_endian(size, text.size(), sizeof size);
  return join({magic, {size, sizeof size}, text});
}

/// NumPy has no bf16, so that becomes f32, which holds it exactly.
inline void write_npy(byte_sink& out, std::string_view shape, tensor_bytes data) {
  std::string wide;
  if (data.type == dtype::bf16) {
    wide.resize(data.size() * sizeof(float));
    for (std::size_t at = 0; at < data.size(); ++at) {
      put_raw(reinterpret_cast<std::byte*>(&wide[at * sizeof(float)]),
              static_cast<float>(data[at]));
    }
    data = {dtype::f32, wide};
  }
  out.write(npy_header(data.type, shape));
  out.write(data.bytes);
}

}  // namespace tracelet::analysis
