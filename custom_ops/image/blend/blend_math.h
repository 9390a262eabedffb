// Blending in float32, whatever the images' type.
#pragma once

#include "custom_ops/runtime/algorithms/broadcast.h"
#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

using BlendTypes = Types<uint8_t, uint16_t, Half, BFloat16, float, double>;

// Integers round and saturate, and a NaN stays.
template <typename T>
TFA_HOST_DEVICE float Mix(T first, T second, float factor) {
  const float start = Widen(first), end = Widen(second);
  // From the nearer end, so that both ends and equal pixels come out exactly.
  const bool early = factor < 0.5f;
  const float mixed = (early ? start : end) + (early ? factor : factor - 1) * (end - start);
  if constexpr (std::is_integral_v<T>) {
    constexpr float kWhite = std::numeric_limits<T>::max();
    const float positive = mixed < 0 ? 0 : mixed;
    return std::rint(positive > kWhite ? kWhite : positive);
  } else {
    return mixed;
  }
}

template <typename T>
struct Operand {
  const T* data;
  Broadcast layout;

  TFA_HOST_DEVICE const T* At(int64_t i) const { return data + layout.Source(i); }
};

// One element.
template <typename T>
struct BlendStep {
  Operand<T> first, second;
  Operand<float> factor;
  float* to;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    to[i] = Mix(*first.At(i), *second.At(i), *factor.At(i));
  }
};

}  // namespace tfa
