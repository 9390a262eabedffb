// Loops over rows of channels, for `*_simd.cc` files. They never touch memory beyond a row.
// V is what one step handles: a whole vector, four lanes or a scalar.
#pragma once

#include "custom_ops/runtime/simd/lanes.h"

namespace tfa {
namespace {

template <typename T>
TFA_INLINE Wide<T> LoadOne(const T* from) {
#ifdef __F16C__
  if constexpr (std::is_same_v<T, Half>) return _cvtsh_ss(from->bits);
#endif
  return Widen(*from);
}

template <typename V, typename T>
TFA_INLINE V LoadAs(const T* from) {
  if constexpr (std::is_arithmetic_v<V>) {
    return LoadOne(from);
  } else if constexpr (std::is_same_v<T, Lane<V>>) {
    return LoadRaw<V>(from);
  } else if constexpr (kLaneCount<V> == kLanes<T>) {
    return Load(from);
  } else {
    // Padding in a register spares the load a wait for two smaller stores.
    using Word = std::conditional_t<sizeof(T) == 1, uint32_t, uint64_t>;
    T padded[kLanes<T>];
    StoreRaw(Vec<Word, kLanes<T> / 4>{LoadRaw<Word>(from)}, padded);
    const auto all = Load(padded);
    return __builtin_shufflevector(all, all, 0, 1, 2, 3);
  }
}

template <typename V, typename T>
TFA_INLINE void StoreAs(V v, T* to) {
  if constexpr (std::is_arithmetic_v<V>) {
    *to = Narrow<T>(v);
  } else if constexpr (std::is_same_v<T, Lane<V>>) {
    StoreRaw(v, to);
  } else if constexpr (kLaneCount<V> == kLanes<T>) {
    Store(v, to);
  } else {
    Vec<Wide<T>> all = {v[0], v[1], v[2], v[3]};
    StorePartial(all, to, 4);
  }
}

// Covers [0, width) once with calls of `step(column, V{})`.
template <typename T, typename Step>
TFA_INLINE void ForColumns(int64_t width, const Step& step) {
  int64_t column = 0;
  for (; column + kLanes<T> <= width; column += kLanes<T>) step(column, Vec<Wide<T>>{});
  if constexpr (4 < kLanes<T>) {
    for (; column + 4 <= width; column += 4) step(column, Vec<Wide<T>, 4>{});
  }
  for (int left = 0; left < 3 && column < width; ++left) step(column++, Wide<T>{});
}

// Calls `visit(V{})` with the widest V that fits in a row.
template <typename T, typename Visit>
TFA_INLINE void WithVector(int64_t width, const Visit& visit) {
  if (width >= kLanes<T>) return visit(Vec<Wide<T>>{});
  if constexpr (4 < kLanes<T>) {
    if (width >= 4) return visit(Vec<Wide<T>, 4>{});
  }
  visit(Wide<T>{});
}

// Sums kCount vectors of columns in registers. The last of them may overlap the one before.
// Inlined, it would leave too few registers for its addresses.
template <typename V, int kCount, typename T, typename Terms>
__attribute__((flatten, noinline)) void SumTile(const Terms& terms, int64_t first, int64_t width,
                                                Wide<T> scale, T* sum) {
  constexpr int kStep = kLaneCount<V>, kLine = 64 / sizeof(T);
  const int64_t last = std::min<int64_t>((kCount - 1) * kStep, width - first - kStep);
  const auto column = [=](int k) { return k + 1 < kCount ? k * kStep : last; };
  // Unrolled early, the sums never touch the stack.
  V sums[kCount] = {};
  terms([&](const T* row, Wide<T> weight, const T* upcoming = nullptr) {
    if (upcoming != nullptr) {
      for (int i = 0; i < (kCount - 1) * kStep; i += kLine)
        __builtin_prefetch(upcoming + first + i);
      __builtin_prefetch(upcoming + first + last + kStep - 1);
    }
#pragma GCC unroll 8
    for (int k = 0; k < kCount; ++k) sums[k] += weight * LoadAs<V>(row + first + column(k));
  });
#pragma GCC unroll 8
  for (int k = 0; k < kCount; ++k) StoreAs(sums[k] * scale, sum + first + column(k));
}

// Writes `scale` times a weighted sum of rows. `terms(add)` calls `add(row, weight)` for each, in
// the order of summation, and may name a row to fetch ahead as a third argument. V must come from
// WithVector.
template <typename V, typename T, typename Terms>
TFA_INLINE void WeightedSum(const Terms& terms, int64_t width, Wide<T> scale, T* sum) {
  constexpr int kStep = kLaneCount<V>;
  // WithVector picks a narrower V only for a row that is shorter than the next wider one.
  constexpr int kMost = kStep == kLanes<T> ? 8 : kStep == 4 ? kLanes<T> / 4 : 3;
  for (int64_t first = 0; first < width;) {
    const auto tile = [&](auto count) {
      if constexpr (count <= kMost) {
        if (width - first <= (count - 1) * kStep) return false;
        SumTile<V, count>(terms, first, width, scale, sum);
        first += count * kStep;
      }
      return count <= kMost;
    };
    using std::integral_constant;
    tile(integral_constant<int, 8>()) || tile(integral_constant<int, 4>()) ||
        tile(integral_constant<int, 3>()) || tile(integral_constant<int, 2>()) ||
        tile(integral_constant<int, 1>());
  }
}

}  // namespace
}  // namespace tfa
