// Arithmetic on coordinates. V is a scalar, on the host or a GPU, or a vector.
#pragma once

#include <limits>

#include "custom_ops/runtime/core/vector_math.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace tfa {

template <typename V>
TFA_HOST_DEVICE V RoundDown(V x) {
  if constexpr (std::is_arithmetic_v<V>) {
    return std::floor(x);
#ifdef __AVX512F__
  } else if constexpr (kIsFloatVector<V> && sizeof(V) == 64) {
    return _mm512_maskz_roundscale_ps(0xffff, x, _MM_FROUND_FLOOR);
#elif defined(__AVX2__)
  } else if constexpr (kIsFloatVector<V> && sizeof(V) == 32) {
    return _mm256_floor_ps(x);
#endif
  } else {
    // From this size on every number is whole, so adding it rounds.
    constexpr Lane<V> kWhole = 1 / std::numeric_limits<Lane<V>>::epsilon();
    const V shift = x < 0 ? Splat<V>(-kWhole) : Splat<V>(kWhole);
    const V nearest = Abs(x) < kWhole ? (x + shift) - shift : x;
    return nearest > x ? nearest - 1 : nearest;
  }
}

// A product that cannot be fused into the next sum, so that a point halfway between two pixels
// falls the same way on every processor.
template <typename V>
TFA_HOST_DEVICE V RoundedProduct(Lane<V> a, V b) {
  return a * b + Lane<V>{0};
}

// One coordinate of the point that the transform `t` gives to the output pixel (x, y).
template <typename P>
TFA_HOST_DEVICE P Project(const P* t, int axis, P x, P y) {
  const P k = RoundedProduct(t[6], x) + RoundedProduct(t[7], y) + 1;
  t += 3 * axis;
  return (RoundedProduct(t[0], x) + RoundedProduct(t[1], y) + t[2]) / k;
}

// False at a transform's horizon, which has no place in any copy of the image.
template <typename V>
TFA_HOST_DEVICE auto IsOnPlane(V x) {
  constexpr Lane<V> kLargest = std::numeric_limits<Lane<V>>::max();
  return Abs(x) <= kLargest;
}

}  // namespace tfa
