// Signed integers that sort as the pixels do. Types of one size then share the selection code, and
// neither NaN nor the flushing of subnormals can upset it.
#pragma once

#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

template <typename T>
using KeyOf =
    std::conditional_t<sizeof(T) == 1, int8_t,
                       std::conditional_t<sizeof(T) == 2, int16_t,
                                          std::conditional_t<sizeof(T) == 4, int32_t, int64_t>>>;

// Both zeros become 0, and every NaN the greatest key.
template <typename T>
TFA_HOST_DEVICE KeyOf<T> ToKey(T x) {
  using Key = KeyOf<T>;
  using Limits = std::numeric_limits<Key>;
  if constexpr (std::is_integral_v<T>) {
    return std::is_signed_v<T> ? x : x + Limits::min();
  } else {
    const Key bits = BitCast<Key>(x), magnitude = bits & Limits::max();
    const Key infinity = BitCast<Key>(Narrow<T>(INFINITY));
    return magnitude > infinity ? Limits::max() : bits < 0 ? -magnitude : magnitude;
  }
}

// The bits of the pixel that a key stands for. K is one key or a vector of them.
template <typename T, typename K>
TFA_HOST_DEVICE K PixelBits(K key) {
  constexpr KeyOf<T> kSign = std::numeric_limits<KeyOf<T>>::min();
  if constexpr (std::is_unsigned_v<T>) {
    return key ^ kSign;
  } else if constexpr (std::is_integral_v<T>) {
    return key;
  } else {
    const K negative = key < 0 ? key : 0;  // Keeps the other lanes from overflowing.
    return key < 0 ? kSign - negative : key;
  }
}

template <typename T>
TFA_HOST_DEVICE T FromKey(KeyOf<T> key) {
  return BitCast<T>(PixelBits<T>(key));
}

// Cannot overflow. Integers round to even.
template <typename T>
TFA_HOST_DEVICE T Midpoint(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    const T floor = (a & b) + ((a ^ b) >> 1);
    return floor + ((a ^ b) & floor & 1);
  } else {
    return Narrow<T>(Widen(a) / 2 + Widen(b) / 2);
  }
}

}  // namespace tfa
