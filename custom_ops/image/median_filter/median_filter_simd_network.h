// Medians of small square windows, by min and max alone. The networks are written as whole sorts
// and merges; the compiler drops the comparisons that cannot reach the median.
#pragma once

#include <utility>

#include "custom_ops/image/median_filter/median_filter_simd_tile.h"
#include "custom_ops/runtime/simd/simd.h"

namespace tfa {
namespace {

// In each lane, a list of values in rising order.
template <typename V, int kSize>
struct Sorted {
  V at[kSize];
};

// The greater of a pair whose lesser is needed too. With 512 bits, only one of Intel's ports takes
// a minimum or maximum, while two take this in one instruction.
template <typename V>
TFA_INLINE V Greater(V a, V b) {
  if constexpr (sizeof(V) == 64) return a ^ b ^ (a < b ? a : b);
  return a > b ? a : b;
}

template <int kFirst, typename V, int kSize, int... kIndex>
TFA_INLINE auto Alternate(const Sorted<V, kSize>& list, std::integer_sequence<int, kIndex...>) {
  return Sorted<V, sizeof...(kIndex)>{{list.at[kFirst + 2 * kIndex]...}};
}

template <int kFirst, typename V, int kSize>
TFA_INLINE auto Alternate(const Sorted<V, kSize>& list) {
  return Alternate<kFirst>(list, std::make_integer_sequence<int, (kSize + 1 - kFirst) / 2>{});
}

// Interleaved, the two lists are in order except within the pairs (odd[i], even[i + 1]).
template <int kIndex, typename V, int kEven, int kOdd>
TFA_INLINE V Woven(const Sorted<V, kEven>& even, const Sorted<V, kOdd>& odd) {
  constexpr int kPair = (kIndex - 1) / 2;
  if constexpr (kIndex == 0) {
    return even.at[0];
  } else if constexpr (kPair >= kOdd) {
    return even.at[kPair + 1];
  } else if constexpr (kPair + 1 >= kEven) {
    return odd.at[kPair];
  } else {
    const V a = odd.at[kPair], b = even.at[kPair + 1];
    return kIndex % 2 ? (a < b ? a : b) : Greater(a, b);
  }
}

template <typename V, int kEven, int kOdd, int... kIndex>
TFA_INLINE auto Weave(const Sorted<V, kEven>& even, const Sorted<V, kOdd>& odd,
                      std::integer_sequence<int, kIndex...>) {
  return Sorted<V, kEven + kOdd>{{Woven<kIndex>(even, odd)...}};
}

// Batcher's odd-even merge.
template <typename V, int kA, int kB>
TFA_INLINE Sorted<V, kA + kB> Merge(const Sorted<V, kA>& a, const Sorted<V, kB>& b) {
  constexpr std::make_integer_sequence<int, kA + kB> kAll;
  if constexpr (kA > kB) {
    return Merge(b, a);
  } else if constexpr (kB == 1) {
    const V x = a.at[0], y = b.at[0];
    return {{x < y ? x : y, Greater(x, y)}};
  } else if constexpr (kA == 1) {
    return Weave(Merge(a, Alternate<0>(b)), Alternate<1>(b), kAll);
  } else {
    return Weave(Merge(Alternate<0>(a), Alternate<0>(b)), Merge(Alternate<1>(a), Alternate<1>(b)),
                 kAll);
  }
}

template <int kSize, typename Key>
TFA_INLINE Sorted<Vec<Key>, kSize> Sort(const Key* first, int64_t step) {
  if constexpr (kSize == 1) {
    return {{LoadRaw<Vec<Key>>(first)}};
  } else {
    constexpr int kHalf = kSize / 2;
    return Merge(Sort<kHalf>(first, step), Sort<kSize - kHalf>(first + kHalf * step, step));
  }
}

// The least, over the ways to take half of all values from the fronts of the lists, of the
// greatest value taken.
template <typename V, int kMany, int kFew>
TFA_INLINE V MedianOfBoth(const Sorted<V, kMany>& many, const Sorted<V, kFew>& few) {
  constexpr int kMiddle = (kMany + kFew) / 2;
  V median = many.at[kMiddle];
#pragma GCC unroll 8
  for (int i = 0; i < kFew; ++i) {
    const V a = many.at[kMiddle - 1 - i], b = few.at[i], greatest = a > b ? a : b;
    median = greatest < median ? greatest : median;
  }
  return median;
}

// The 3x3 medians of the upper three of four rows, and of the lower three.
template <typename V>
TFA_INLINE std::pair<V, V> TwoMedians(const Sorted<V, 3>& row0, const Sorted<V, 3>& row1,
                                      const Sorted<V, 3>& row2, const Sorted<V, 3>& row3) {
  const auto shared = Merge(row1, row2);
  return {MedianOfBoth(shared, row0), MedianOfBoth(shared, row3)};
}

// Walks down the tile two outputs at a time. Each row is sorted once, and the rows that the two
// windows share are merged once.
template <int kSide, typename Key>
__attribute__((noinline)) void SelectByNetwork(const Tile<Key> tile) {
  static_assert(kSide == 3 || kSide == 5 || kSide == 7);
  const int64_t stride = tile.stride, step = tile.channels;
  for (int64_t x = 0; x < tile.length(); x += kLaneCount<Vec<Key>>) {
    const Key* in = tile.padded + x;
    Key* out = tile.lower + x;
    // Memory would otherwise rest while the network runs.
    const auto fetch = [&](int64_t y) __attribute__((always_inline)) {
      for (const Upcoming& upcoming : {tile.next_input, tile.output}) {
        upcoming.Fetch(y, x * sizeof(Key));
        upcoming.Fetch(y + 1, x * sizeof(Key));
      }
    };
    auto row0 = Sort<kSide>(in, step), row1 = Sort<kSide>(in + stride, step);
    if constexpr (kSide == 3) {
      for (int64_t y = 0; y < tile.rows; y += 2, in += 2 * stride, out += 2 * stride) {
        const auto row2 = Sort<3>(in + 2 * stride, step), row3 = Sort<3>(in + 3 * stride, step);
        const auto [upper, lower] = TwoMedians(row0, row1, row2, row3);
        StoreRaw(upper, out);
        StoreRaw(lower, out + stride);
        row0 = row2, row1 = row3;
      }
    } else if constexpr (kSide == 5) {
      auto row2 = Sort<5>(in + 2 * stride, step), row3 = Sort<5>(in + 3 * stride, step);
      auto rows12 = Merge(row1, row2);
      for (int64_t y = 0; y < tile.rows; y += 2, in += 2 * stride, out += 2 * stride) {
        fetch(y);
        const auto row4 = Sort<5>(in + 4 * stride, step);
        const auto rows34 = Merge(row3, row4);
        const auto shared = Merge(rows12, rows34);
        StoreRaw(MedianOfBoth(shared, row0), out);
        row3 = Sort<5>(in + 5 * stride, step);
        StoreRaw(MedianOfBoth(shared, row3), out + stride);
        row0 = row2, row2 = row4, rows12 = rows34;
      }
    } else {
      auto row2 = Sort<7>(in + 2 * stride, step), row4 = Sort<7>(in + 4 * stride, step);
      auto rows12 = Merge(row1, row2), rows34 = Merge(Sort<7>(in + 3 * stride, step), row4);
      auto row5 = Sort<7>(in + 5 * stride, step);
      for (int64_t y = 0; y < tile.rows; y += 2, in += 2 * stride, out += 2 * stride) {
        fetch(y);
        const auto row6 = Sort<7>(in + 6 * stride, step);
        const auto rows56 = Merge(row5, row6);
        const auto shared = Merge(Merge(rows12, rows34), rows56);
        StoreRaw(MedianOfBoth(shared, row0), out);
        row5 = Sort<7>(in + 7 * stride, step);
        StoreRaw(MedianOfBoth(shared, row5), out + stride);
        row0 = row2, row2 = row4, row4 = row6, rows12 = rows34, rows34 = rows56;
      }
    }
  }
}

}  // namespace
}  // namespace tfa
