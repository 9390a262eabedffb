// Arithmetic that reads the same for a scalar, on the host or a GPU, and for a vector.
#pragma once

#include <cmath>
#include <type_traits>
#include <utility>

#include "custom_ops/runtime/core/platform.h"

namespace tfa {

template <typename T, int kCount>
struct VectorOf {
  typedef T type __attribute__((vector_size(kCount * sizeof(T))));
};

template <typename V, bool = std::is_arithmetic_v<V>>
struct LaneOf {
  using type = V;
};

template <typename V>
struct LaneOf<V, false> {
  using type = std::decay_t<decltype(std::declval<V>()[0])>;
};

// The element type of a vector; a scalar is its own.
template <typename V>
using Lane = typename LaneOf<V>::type;

template <typename V>
constexpr int kLaneCount = sizeof(V) / sizeof(Lane<V>);

template <typename V>
constexpr bool kIsFloatVector = !std::is_arithmetic_v<V> && std::is_same_v<Lane<V>, float>;

template <typename V>
TFA_HOST_DEVICE V Splat(Lane<V> x) {
  return x - V{};  // Subtracting keeps the sign of zero.
}

// Min, Max and Clamp pass on a NaN in `x`. A limit is a V or one lane.
template <typename V, typename Limit>
TFA_HOST_DEVICE V Min(V x, Limit limit) {
  const V high = limit - V{};
  return high < x ? high : x;
}

template <typename V, typename Limit>
TFA_HOST_DEVICE V Max(V x, Limit limit) {
  const V low = limit - V{};
  return low > x ? low : x;
}

template <typename V>
TFA_HOST_DEVICE V Clamp(V x, Lane<V> low, Lane<V> high) {
  return Min(Max(x, low), high);
}

template <typename V>
TFA_HOST_DEVICE V Abs(V x) {
  if constexpr (kIsFloatVector<V>) {
    return BitCast<V>(BitCast<typename VectorOf<uint32_t, kLaneCount<V>>::type>(x) & 0x7fffffffu);
  } else {
    return x < 0 ? -x : x;
  }
}

// Applies a scalar function to each lane.
template <typename V, typename Function>
TFA_HOST_DEVICE V EachLane(V x, Function function) {
  if constexpr (std::is_arithmetic_v<V>) {
    return function(x);
  } else {
    for (int i = 0; i < kLaneCount<V>; ++i) x[i] = function(x[i]);
    return x;
  }
}

// 1 / x for x >= 1. On a GPU it may be off by the last bit, and takes a fifth of the time.
template <typename V>
TFA_HOST_DEVICE V Reciprocal(V x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<V, float>) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x));
    return x;
  } else
#endif
    return 1 / x;
}

// c0 + c1 * x + c2 * x^2 + ...
template <typename V, typename... Rest>
TFA_HOST_DEVICE V Polynomial(V x, Lane<V> c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return Splat<V>(c0);
  } else {
    return Polynomial(x, rest...) * x + c0;
  }
}

// exp(x) = scale * (1 + fraction), for a float vector with x <= 88. Below -87.7 the scale is zero.
template <typename V>
struct ExpParts {
  V scale, fraction;

  TFA_INLINE explicit ExpParts(V x) {
    using Bits = typename VectorOf<uint32_t, kLaneCount<V>>::type;
    // The sum rounds x / ln 2 to an integer n, and leaves n + 127 in the low bits.
    constexpr float kRounder = 0x1.8p23f + 127;
    x = Max(x, -88.0f);
    const V rounded = x * 1.44269504f + kRounder;
    const V n = rounded - kRounder;
    // ln 2 in two parts, the first so short that its product with n is exact.
    const V r = x - n * 0x1.62e4p-1f - n * 1.42860682e-6f;
    scale = BitCast<V>(BitCast<Bits>(rounded) << 23);
    // A minimax fit to expm1 on |r| <= ln 2 / 2, with a relative error of 1.4e-8.
    fraction =
        r +
        r * r * Polynomial(r, 0.5f, 0.166665416f, 0.0416662777f, 0.00836676978f, 0.00139467723f);
  }
};

// For x <= 88.
template <typename V>
TFA_HOST_DEVICE V Exp(V x) {
  if constexpr (kIsFloatVector<V>) {
    const ExpParts<V> parts(x);
    return parts.scale * parts.fraction + parts.scale;
  } else {
    return EachLane(x, [](Lane<V> lane) { return std::exp(lane); });
  }
}

// exp(x) - 1, accurate near zero too. For x <= 88.
template <typename V>
TFA_HOST_DEVICE V Expm1(V x) {
  if constexpr (kIsFloatVector<V>) {
    const ExpParts<V> parts(x);
    return parts.scale * parts.fraction + (parts.scale - 1.0f);
  } else {
    return EachLane(x, [](Lane<V> lane) { return std::expm1(lane); });
  }
}

}  // namespace tfa
