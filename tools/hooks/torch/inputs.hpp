#pragma once

#include <optional>

#include "operator_sites.hpp"
#include "torch/interface.hpp"

namespace tracelet::hooks::torch {

/// Where a RecordFunction has its inputs, and a tensor its sizes and type. These places depend on
/// the version and the build, so they are found by looking at a known call. Reading them runs none
/// of PyTorch's code, which for a tensor's subclass could be Python's.
class input_layout {
 public:
  static constexpr std::int64_t known_sizes[] = {3, 5, 7};  // of a tensor of floats

  /// `call` is of an operator whose two inputs are `tensor`.
  static std::optional<input_layout> find(record_function const& call,
                                          void const* tensor) noexcept {
    constexpr std::size_t searched = 240;  // a RecordFunction is larger
    input_layout found;
    for (found.inputs_ = 0; found.inputs_ < searched; found.inputs_ += 8) {
      auto const list = at<value_list>(&call, found.inputs_);
      if (list.count != 2 || !is_on_stack_near(list.values, &call) ||
          list.values[0].payload != tensor || list.values[1].payload != tensor ||
          list.values[0].tag != list.values[1].tag)
        continue;
      found.tensor_tag_ = list.values[0].tag;
      return found.find_sizes(tensor) ? std::optional(found) : std::nullopt;
    }
    return std::nullopt;
  }

  /// They are valid only at the call's start.
  void read(record_function const& call, input_shapes& into) const noexcept {
    auto const list = at<value_list>(&call, inputs_);
    for (value const& input : std::span(list.values, list.count)) {
      if (input.tag != tensor_tag_) continue;
      auto const& tensor =
          *reinterpret_cast<geometry const*>(static_cast<char const*>(input.payload) + geometry_);
      if (tensor.type < std::size(type_names) || tensor.elements != 0)  // or else it is undefined
        into.add(
            {tensor.rank <= geometry::inline_rank ? tensor.own_sizes : tensor.sizes, tensor.rank},
            tensor.type < std::size(type_names) ? type_names[tensor.type] : "other");
    }
  }

 private:
  struct value {
    void const* payload;
    std::uint32_t tag;
  };
  struct value_list {
    value const* values;
    std::size_t count;
  };
  struct geometry {
    static constexpr std::size_t inline_rank = 5;

    std::size_t rank;
    union {
      std::int64_t const* sizes;
      std::int64_t own_sizes[2 * inline_rank];  // and strides
    };
    std::int64_t storage_offset, elements;
    std::uint16_t type;
  };

  /// By ScalarType's numbers, which stored models fix.
  static constexpr std::string_view type_names[] = {"uint8",           "int8",
                                                    "int16",           "int32",
                                                    "int64",           "float16",
                                                    "float32",         "float64",
                                                    "complex32",       "complex64",
                                                    "complex128",      "bool",
                                                    "qint8",           "quint8",
                                                    "qint32",          "bfloat16",
                                                    "quint4x2",        "quint2x4",
                                                    "bits1x8",         "bits2x4",
                                                    "bits4x2",         "bits8",
                                                    "bits16",          "float8_e5m2",
                                                    "float8_e4m3fn",   "float8_e5m2fnuz",
                                                    "float8_e4m3fnuz", "uint16",
                                                    "uint32",          "uint64"};

  template <class T>
  static T at(void const* object, std::size_t offset) noexcept {
    return detail::get_raw<T>(static_cast<char const*>(object) + offset);
  }

  /// Only then is a word that may be anything safe to follow. The inputs are in the call's frame.
  static bool is_on_stack_near(void const* place, void const* call) noexcept {
    auto const number = [](void const* pointer) {
      return reinterpret_cast<std::uintptr_t>(pointer);
    };
    return number(place) % 8 == 0 && number(place) > number(__builtin_frame_address(0)) &&
           number(place) < number(call) + 2048;
  }

  bool find_sizes(void const* tensor) noexcept {
    constexpr std::size_t searched = 72;  // with a `geometry` there, a tensor is still larger
    for (geometry_ = 0; geometry_ <= searched; geometry_ += 8) {
      auto const seen = at<geometry>(tensor, geometry_);
      if (seen.rank == 3 && std::equal(known_sizes, known_sizes + 3, seen.own_sizes))
        return seen.elements == 3 * 5 * 7 && seen.type < std::size(type_names) &&
               type_names[seen.type] == "float32";
    }
    return false;
  }

  std::size_t inputs_ = 0, geometry_ = 0;
  std::uint32_t tensor_tag_ = 0;
};

}  // namespace tracelet::hooks::torch
