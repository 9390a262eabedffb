// Storage types, the types that they are computed in, and conversions between the two.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "custom_ops/runtime/core/platform.h"

namespace tfa {

struct Half {
  uint16_t bits;
};

struct BFloat16 {
  uint16_t bits;
};

// float, unless it would lose digits of T.
template <typename T>
using Wide = std::conditional_t<(sizeof(T) < 4 || std::is_same_v<T, float>), float, double>;

template <typename T>
TFA_HOST_DEVICE Wide<T> Widen(T x) {
  return static_cast<Wide<T>>(x);
}

TFA_HOST_DEVICE float Widen(BFloat16 x) { return BitCast<float>(uint32_t{x.bits} << 16); }

// TensorFlow flushes float32 subnormals to zero, so neither direction relies on them.
TFA_HOST_DEVICE float Widen(Half x) {
#ifdef __CUDA_ARCH__
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
  return wide;
#else
  const uint32_t magnitude = x.bits & 0x7fffu;
  const uint32_t bias = magnitude >= 0x7c00u ? 255 - 31 : 127 - 15;
  const uint32_t bits = magnitude < 0x400u
                            ? BitCast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24f)
                            : (magnitude << 13) + (bias << 23);
  return BitCast<float>(bits | (uint32_t{x.bits} & 0x8000u) << 16);
#endif
}

TFA_HOST_DEVICE uint16_t HalfBits(float x) {
#ifdef __CUDA_ARCH__
  uint16_t bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
#else
  const uint32_t sign = BitCast<uint32_t>(x) >> 16 & 0x8000u;
  const uint32_t magnitude = BitCast<uint32_t>(x) & 0x7fffffffu;
  if (magnitude > 0x7f800000u) return sign | 0x7e00u;
  if (magnitude >= 0x47800000u) return sign | 0x7c00u;
  // Beside 0.5 a float's last digit is worth 2^-24, the step of half's subnormals.
  if (magnitude < 0x38800000u)
    return sign | (BitCast<uint32_t>(BitCast<float>(magnitude) + 0.5f) & 0x7ffu);
  return sign | (magnitude - ((127 - 15) << 23) + 0xfffu + (magnitude >> 13 & 1)) >> 13;
#endif
}

TFA_HOST_DEVICE uint16_t BFloat16Bits(float x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  uint16_t bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
#else
  const uint32_t bits = BitCast<uint32_t>(x);
  return x != x ? 0x7fc0u : (bits + 0x7fffu + (bits >> 16 & 1)) >> 16;
#endif
}

// Rounds to nearest, ties to even. Integers saturate, and take NaN as zero.
template <typename T>
TFA_HOST_DEVICE T Narrow(Wide<T> x) {
  if constexpr (std::is_same_v<T, Half>) {
    return {HalfBits(x)};
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return {BFloat16Bits(x)};
  } else if constexpr (std::is_integral_v<T>) {
    constexpr T kLowest = std::numeric_limits<T>::lowest(),
                kHighest = std::numeric_limits<T>::max();
    if (x >= static_cast<Wide<T>>(kHighest)) return kHighest;
    if (x <= static_cast<Wide<T>>(kLowest)) return kLowest;
    return x != x ? T{0} : static_cast<T>(std::rint(x));
  } else {
    return x;
  }
}

template <typename T>
struct Tag {
  using type = T;
};

template <typename... Ts>
struct Types {
  // Calls `visit(Tag<T>{})` for each type.
  template <typename Visit>
  static void ForEach(Visit visit) {
    (visit(Tag<Ts>{}), ...);
  }
};

using FloatTypes = Types<Half, BFloat16, float, double>;

}  // namespace tfa
