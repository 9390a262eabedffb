// Numbers a vector's lanes, and reduces them to one, for `*_simd.cc` files. A scalar is one lane.
#pragma once

#include "custom_ops/runtime/simd/simd.h"

namespace tfa {
namespace {

// 0, 1, 2 and so on.
template <typename V>
TFA_INLINE V LaneNumbers() {
  V numbers = {};
  for (int i = 0; i < kLaneCount<V>; ++i) numbers[i] = i;
  return numbers;
}

template <size_t kFirst, typename V, size_t... kLane>
TFA_INLINE auto LanesFrom(V v, std::index_sequence<kLane...>) {
  return __builtin_shufflevector(v, v, (kFirst + kLane)...);
}

// Combines the low half with the high one until a single lane is left.
template <typename V, typename Combine>
TFA_INLINE Lane<V> FoldLanes(V v, Combine combine) {
  if constexpr (std::is_arithmetic_v<V>) {
    return v;
  } else if constexpr (kLaneCount<V> == 2) {
    return combine(v[0], v[1]);
  } else {
    constexpr size_t kHalf = kLaneCount<V> / 2;
    constexpr std::make_index_sequence<kHalf> half;
    return FoldLanes(combine(LanesFrom<0>(v, half), LanesFrom<kHalf>(v, half)), combine);
  }
}

template <typename V>
TFA_INLINE Lane<V> SumLanes(V v) {
  return FoldLanes(v, [](auto a, auto b) { return a + b; });
}

template <typename V>
TFA_INLINE Lane<V> LargestLane(V v) {
  return FoldLanes(v, [](auto a, auto b) { return Max(a, b); });
}

template <typename V>
TFA_INLINE Lane<V> LeastLane(V v) {
  return FoldLanes(v, [](auto a, auto b) { return Min(a, b); });
}

}  // namespace
}  // namespace tfa
