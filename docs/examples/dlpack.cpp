// Logs DLPack's tensors, which PyTorch, TVM and others hand out.

#include <dlpack/dlpack.h>

#include <tracelet/tracelet.hpp>

template <>
struct tracelet::arg_traits<DLTensor> {
  static constexpr int bool_code = 6;  // kDLBool, which older versions of the header lack

  /// Pinned memory is the CPU's own. Managed memory is left out: a kernel may be using it.
  static bool is_on_host(DLDeviceType device) {
    return device == kDLCPU || device == kDLCUDAHost || device == kDLROCMHost;
  }

  /// A tensor that the CPU cannot read, or of a type that has no `dtype`, gets no data. It is then
  /// logged by its shape, and marked as invalid.
  static tensor convert(DLTensor const& from) {
    struct known_type {
      int code, bits;
      dtype type;
    };
    constexpr known_type known[] = {
        {kDLFloat, 64, dtype::f64},    {kDLFloat, 32, dtype::f32}, {kDLFloat, 16, dtype::f16},
        {kDLBfloat, 16, dtype::bf16},  {kDLInt, 8, dtype::i8},     {kDLInt, 16, dtype::i16},
        {kDLInt, 32, dtype::i32},      {kDLInt, 64, dtype::i64},   {kDLUInt, 8, dtype::u8},
        {kDLUInt, 16, dtype::u16},     {kDLUInt, 32, dtype::u32},  {kDLUInt, 64, dtype::u64},
        {bool_code, 8, dtype::boolean}};
    auto const rank = static_cast<std::size_t>(from.ndim);
    std::span const shape(from.shape, rank);
    std::span const strides(from.strides, from.strides != nullptr ? rank : 0);
    for (known_type const& k : known) {
      if (k.code != from.dtype.code || k.bits != from.dtype.bits || from.dtype.lanes != 1) continue;
      bool const readable = is_on_host(from.device.device_type) && from.data != nullptr;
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

  DLTensor pinned = output;
  pinned.device.device_type = kDLCUDAHost;
  TRACELET_VALUE(trace, "pinned", pinned);

  DLTensor on_gpu = output;
  on_gpu.device.device_type = kDLCUDA;
  TRACELET_VALUE(trace, "on_gpu", on_gpu);

  bool flags[] = {true, false, false, true, true, false};
  constexpr DLDataType bool_type{tracelet::arg_traits<DLTensor>::bool_code, 8, 1};
  DLTensor const mask{flags, {kDLCPU, 0}, 2, bool_type, shape, nullptr, 0};
  TRACELET_VALUE(trace, "mask", mask);
}
