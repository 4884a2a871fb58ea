// Logs DLPack's tensors, which PyTorch, TVM and others hand out.

#include <dlpack/dlpack.h>

#include <tracelet/tracelet.hpp>

template <>
struct tracelet::arg_traits<DLTensor> {
  /// A tensor that the CPU cannot read, or of a type that has no `dtype`, gets no data. It is then
  /// logged by its shape, and marked as invalid.
  static tensor convert(DLTensor const& from) {
    struct known_type {
      int code, bits;
      dtype type;
    };
    constexpr known_type known[] = {
        {kDLFloat, 64, dtype::f64},   {kDLFloat, 32, dtype::f32}, {kDLFloat, 16, dtype::f16},
        {kDLBfloat, 16, dtype::bf16}, {kDLInt, 8, dtype::i8},     {kDLInt, 16, dtype::i16},
        {kDLInt, 32, dtype::i32},     {kDLInt, 64, dtype::i64},   {kDLUInt, 8, dtype::u8},
        {kDLUInt, 16, dtype::u16},    {kDLUInt, 32, dtype::u32},  {kDLUInt, 64, dtype::u64}};
    auto const rank = static_cast<std::size_t>(from.ndim);
    std::span const shape(from.shape, rank);
    std::span const strides(from.strides, from.strides != nullptr ? rank : 0);
    for (known_type const& k : known) {
      if (k.code != from.dtype.code || k.bits != from.dtype.bits || from.dtype.lanes != 1) continue;
      bool const readable = from.device.device_type == kDLCPU;
      return {readable ? static_cast<char const*>(from.data) + from.byte_offset : nullptr, k.type,
              shape, strides};
    }
    return {nullptr, dtype::u8, shape};
  }
};

using trace = tracelet::tracer<tracelet::output::json<"/dev/stdout">>;

int main() {
  float values[] = {1, 2, 3, 4, 5, 6};
  std::int64_t shape[] = {2, 3};
  DLTensor const output{values, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, 0};
  TRACELET_VALUE(trace, "output", output);
}
