#pragma once

#include <tracelet/executorch/runtime.hpp>

#if TRACELET_DETAIL_HAS_EXECUTORCH

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::et {

/// A type that tracelet lacks gives one past its last, which marks the tensor as invalid.
constexpr dtype element_type(aten::ScalarType type) noexcept {
  switch (type) {
    case aten::ScalarType::Double: return dtype::f64;
    case aten::ScalarType::Float: return dtype::f32;
    case aten::ScalarType::Half: return dtype::f16;
    case aten::ScalarType::BFloat16: return dtype::bf16;
    case aten::ScalarType::Char:
    case aten::ScalarType::QInt8: return dtype::i8;
    case aten::ScalarType::Short: return dtype::i16;
    case aten::ScalarType::Int:
    case aten::ScalarType::QInt32: return dtype::i32;
    case aten::ScalarType::Long: return dtype::i64;
    case aten::ScalarType::Byte:
    case aten::ScalarType::QUInt8: return dtype::u8;
    case aten::ScalarType::UInt16: return dtype::u16;
    case aten::ScalarType::UInt32: return dtype::u32;
    case aten::ScalarType::UInt64: return dtype::u64;
    case aten::ScalarType::Bool: return dtype::boolean;
    default: return static_cast<dtype>(static_cast<int>(dtype::boolean) + 1);
  }
}

/// Null for a device's memory. Older releases have no devices.
template <std::same_as<aten::Tensor> Tensor>
void const* readable_data(Tensor const& source) noexcept {
  if constexpr (requires { source.device().is_cpu(); }) {
    if (!source.device().is_cpu()) return nullptr;
  }
  return source.const_data_ptr();
}

}  // namespace detail::et

/// Lets TRACELET_VALUE take ExecuTorch's tensors, and lists of them.
template <>
struct arg_traits<::executorch::aten::Tensor> {
  static tensor convert(::executorch::aten::Tensor const& source) noexcept {
    return {detail::et::readable_data(source), detail::et::element_type(source.scalar_type()),
            source.sizes(), source.strides()};
  }
};

}  // namespace TRACELET_ABI
}  // namespace tracelet

#endif
