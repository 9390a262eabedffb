// The 3x3 median straight from the images. Integers need no keys, and floats from zero to infinity,
// as in most images, already sort as their bits do.
#pragma once

#include "custom_ops/image/median_filter/median_filter_geometry.h"
#include "custom_ops/image/median_filter/median_filter_math.h"
#include "custom_ops/image/median_filter/median_filter_simd_network.h"
#include "custom_ops/runtime/algorithms/search.h"

namespace tfa {
namespace {

// Returns false as soon as it has met any other float; what it wrote is then to be written again.
// `rows` count through the batch, and lie in one image.
template <typename T>
__attribute__((flatten, noinline)) bool SelectDirectly(const Window& window, const T* images,
                                                       Range rows, Range columns, T* medians) {
  using Bits = std::conditional_t<std::is_integral_v<T>, T, std::make_unsigned_t<KeyOf<T>>>;
  // The baseline compares signed integers more quickly.
  using Key = std::conditional_t<std::is_integral_v<T>, T, KeyOf<T>>;
  constexpr int kStep = kLaneCount<Vec<Key>>;
  const int64_t step = window.channels, pitch = window.row_length();
  const int64_t begin = (columns.begin + 1) * step, end = (columns.end - 1) * step;
  if (window.rows.padding == Padding::kConstant || end - begin < kStep) return false;
  const int64_t top = rows.begin - rows.begin % window.rows.size;
  for (int64_t y = rows.begin; y < rows.end; y += 2) {
    const T* in[6];
    for (int i = 0; i < 6; ++i) in[i] = images + (top + window.rows.Source(y - top + i)) * pitch;
    // A last row without a partner is written twice, and rightly the second time.
    T *first = medians + y * pitch, *second = y + 1 < rows.end ? first + pitch : first;
    const int64_t ahead = y + 3 < rows.end ? 2 * pitch : 0;
    const auto select = [&](auto lanes, int64_t left, int64_t x, int64_t right, const auto& see) {
      using V = decltype(lanes);
      const auto sorted = [&](const T* row) {
        const Sorted<V, 1> a{{LoadRaw<V>(row + left)}}, b{{LoadRaw<V>(row + x)}},
            c{{LoadRaw<V>(row + right)}};
        see(a.at[0], b.at[0], c.at[0]);
        return Merge(a, Merge(b, c));
      };
      const auto [upper, lower] =
          TwoMedians(sorted(in[0]), sorted(in[1]), sorted(in[2]), sorted(in[3]));
      StoreRaw(lower, second + x);
      StoreRaw(upper, first + x);
    };

    Vec<Bits> largest = {};
    for (int64_t next = begin; next < end; next += kStep) {
      const int64_t x = std::min(next, end - kStep);
      __builtin_prefetch(in[4] + x);
      __builtin_prefetch(in[5] + x);
      __builtin_prefetch(first + ahead + x, 0, 2);
      __builtin_prefetch(second + ahead + x, 0, 2);
      select(Vec<Key>{}, x - step, x, x + step,
             [&](auto, auto middle, auto) { largest = Max(largest, BitCast<Vec<Bits>>(middle)); });
    }
    Bits most = 0;
    for (const int64_t column : {columns.begin, columns.end - 1}) {
      const int64_t left = window.columns.Source(column), right = window.columns.Source(column + 2);
      for (int64_t c = 0; c < step; ++c) {
        select(Key{}, left * step + c, column * step + c, right * step + c,
               [&](Bits a, Bits b, Bits c) { most = std::max({most, a, b, c}); });
      }
    }
    if constexpr (!std::is_integral_v<T>) {
      for (int i = 0; i < kStep; ++i) most = std::max<Bits>(most, largest[i]);
      if (most > BitCast<Bits>(Narrow<T>(INFINITY))) return false;
    }
  }
  return true;
}

}  // namespace
}  // namespace tfa
