// Many dot products at once, for `*_simd.cc` files. They share their loads, and the shuffles that
// add up their lanes.
#pragma once

#include "custom_ops/runtime/simd/rows.h"

namespace tfa {
namespace {

// Where lane `lane` of a fold finds the lower of its two terms, in runs of `run` lanes.
constexpr int LowerTerm(int lane, int run) { return lane / run * 2 * run + lane % run; }

// `a` and `b` hold runs of 2 * kRun lanes. Gives all their runs, each folded to half its length.
template <int kRun, typename V, int... kLane>
TFA_INLINE V FoldRuns(V a, V b, std::integer_sequence<int, kLane...>) {
  return __builtin_shufflevector(a, b, LowerTerm(kLane, kRun)...) +
         __builtin_shufflevector(a, b, (LowerTerm(kLane, kRun) + kRun)...);
}

// sums[i] = SumLanes(v[i]) for each i below kSums, a power of two. It uses `v` up.
template <int kSums, typename V, int kRun = kLaneCount<V> / 2, int kVectors = kSums>
TFA_INLINE void SumEach(V* v, Lane<V>* sums) {
  if constexpr (kRun == 0) {
    memcpy(sums, v, kSums * sizeof(Lane<V>));
  } else if constexpr (kSums == 1) {
    *sums = SumLanes(*v);
  } else {
    constexpr std::make_integer_sequence<int, kLaneCount<V>> kAll;
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; i += 2)
      v[i / 2] = FoldRuns<kRun>(v[i], v[kVectors > 1 ? i + 1 : i], kAll);
    SumEach<kSums, V, kRun / 2, (kVectors + 1) / 2>(v, sums);
  }
}

// dots[i * kB + j] = the dot product of the rows a[i] and b[j]. V must come from WithVector.
template <typename V, typename T, int kA, int kB>
TFA_INLINE void AllDots(const T* const (&a)[kA], const T* const (&b)[kB], int64_t width,
                        Wide<T>* dots) {
  constexpr int kStep = kLaneCount<V>;
  // Knowing this, the compiler unrolls the loop instead of vectorising it.
  if (kStep == 1 && width > 3) __builtin_unreachable();
  V sums[kA * kB] = {};
  const auto add = [&](int64_t column, const auto& keep) __attribute__((always_inline)) {
    V right[kB];
#pragma GCC unroll 4
    for (int j = 0; j < kB; ++j) right[j] = keep(LoadAs<V>(b[j] + column));
#pragma GCC unroll 4
    for (int i = 0; i < kA; ++i) {
      const V left = keep(LoadAs<V>(a[i] + column));
#pragma GCC unroll 4
      for (int j = 0; j < kB; ++j) sums[i * kB + j] += left * right[j];
    }
  };
  int64_t column = 0;
  for (; column + kStep <= width; column += kStep) add(column, [](V v) { return v; });
  if constexpr (kStep > 1) {
    if (column < width) {
      // The last vector ends with the row; its lanes that have been counted are left out.
      const auto fresh = LaneNumbers<V>() >= static_cast<Lane<V>>(column + kStep - width);
      add(width - kStep, [&](V v) { return fresh ? v : V{}; });
    }
  }
  SumEach<kA * kB>(sums, dots);
}

}  // namespace
}  // namespace tfa
