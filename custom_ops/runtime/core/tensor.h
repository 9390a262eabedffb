// A view of a tensor, valid while the kernel computes.
#pragma once

#include <string_view>

#include "custom_ops/runtime/core/numeric_types.h"
#include "custom_ops/runtime/core/shape.h"

namespace tfa {

// Stands for TensorFlow's string element; a Context reads and writes one.
struct String {
  uint64_t opaque[3];
};

// TensorFlow's number for each element type.
template <typename T>
inline constexpr int kDataType = -1;
// clang-format off
template <> inline constexpr int kDataType<float> = 1;
template <> inline constexpr int kDataType<double> = 2;
template <> inline constexpr int kDataType<int32_t> = 3;
template <> inline constexpr int kDataType<uint8_t> = 4;
template <> inline constexpr int kDataType<int16_t> = 5;
template <> inline constexpr int kDataType<int8_t> = 6;
template <> inline constexpr int kDataType<String> = 7;
template <> inline constexpr int kDataType<int64_t> = 9;
template <> inline constexpr int kDataType<bool> = 10;
template <> inline constexpr int kDataType<BFloat16> = 14;
template <> inline constexpr int kDataType<uint16_t> = 17;
template <> inline constexpr int kDataType<Half> = 19;
template <> inline constexpr int kDataType<uint32_t> = 22;
template <> inline constexpr int kDataType<uint64_t> = 23;
// clang-format on

template <typename T>
struct Tensor {
  T* data;
  Shape shape;

  int64_t size() const { return ElementCount(shape); }
};

}  // namespace tfa
