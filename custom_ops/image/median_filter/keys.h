// Signed integers that sort as the pixels do. Types of one size then share the selection code, and
// neither NaN nor the flushing of subnormals can upset it.
#pragma once

#include "custom_ops/runtime/numeric_types.h"

namespace tfa {

template <typename T>
using KeyOf =
    std::conditional_t<sizeof(T) == 1, int8_t,
                       std::conditional_t<sizeof(T) == 2, int16_t,
                                          std::conditional_t<sizeof(T) == 4, int32_t, int64_t>>>;

// Both zeros become 0, and every NaN the greatest key.
template <typename T>
TFA_INLINE KeyOf<T> ToKey(T x) {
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

template <typename T>
TFA_INLINE T FromKey(KeyOf<T> key) {
  using Key = KeyOf<T>;
  using Limits = std::numeric_limits<Key>;
  if constexpr (std::is_integral_v<T>) {
    return std::is_signed_v<T> ? key : key - Limits::min();
  } else {
    return BitCast<T>(static_cast<Key>(key < 0 ? Limits::min() - key : key));
  }
}

// Cannot overflow. Integers round to even.
template <typename T>
TFA_INLINE T Midpoint(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    const T floor = (a & b) + ((a ^ b) >> 1);
    return floor + ((a ^ b) & floor & 1);
  } else {
    return Narrow<T>(Widen(a) / 2 + Widen(b) / 2);
  }
}

}  // namespace tfa
