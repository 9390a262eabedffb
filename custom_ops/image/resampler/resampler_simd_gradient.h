// The second stage of the gradients.
#pragma once

#include "custom_ops/image/resampler/resampler_simd_blend.h"

namespace tfa {
namespace {

// From `begin` up to, but without, `end`.
struct Rows {
  int64_t begin, end;
};

// The rows that a tile's taps fall in.
template <typename P>
Rows Reach(const Sampling& s, const Tile<P>& tile) {
  int32_t top = INT32_MAX, bottom = kOutside;
  for (int i = 0; i < tile.count; ++i) {
    const int32_t row = tile.row[i];
    top = std::min(top, row == kOutside ? INT32_MAX : row);
    bottom = std::max(bottom, row);
  }
  return {s.has_seam() && bottom == s.height - 1 ? 0 : top, bottom + 2};
}

template <typename W>
TFA_INLINE void AddScaled(W weight, const W* from, int64_t count, W* to) {
  int64_t c = 0;
  for (; c + kLanes<W> <= count; c += kLanes<W>)
    Store(Load(to + c) + weight * Load(from + c), to + c);
  // The bound tells the compiler that this loop is short.
  for (int rest = 0; rest < kLanes<W> - 1 && c < count; ++rest, ++c) to[c] += weight * from[c];
}

// Adds each point's upstream gradient to those of its taps that lie in `band`. `sums` holds that
// band, and `buffer` has room for one pixel.
template <typename T, typename W>
__attribute__((noinline)) void ScatterTile(const Sampling s, const Tile<W>& tile, const Rows band,
                                           const T* upstream, W* buffer, W* sums) {
  Sampling within = s;
  within.height = band.end - band.begin;
  const auto scatter = [&](auto channels, auto taps) {
    for (int i = 0; i < tile.count; ++i) {
      const int64_t row = tile.row[i] - band.begin;
      if ((row < -1 || row >= within.height) && !s.has_seam()) continue;
      const W* from = Widened(upstream + i * channels, channels, buffer);
      const W dx = tile.dx[i], dy = tile.dy[i];
      const int64_t corner = row * s.width + tile.column[i];
      Prefetch(sums, (corner + tile.ahead) * channels * int64_t{sizeof(W)});
      const bool interior = IsInterior(within, tile.column[i], row);
      for (int tap = 0; tap < taps; ++tap) {
        const int64_t pixel =
            interior ? corner + TapOffset(s, tap)
                     : TapPixel(s, tap, tile.column[i], tile.row[i]) - band.begin * s.width;
        const W weight = taps == 1 ? 1 : TapWeight(tap, dx, dy);
        if (interior || (pixel >= 0 && pixel < within.height * s.width))
          AddScaled(weight, from, channels, sums + pixel * channels);
      }
    }
  };
  if constexpr (std::is_same_v<T, float>) {
    constexpr std::integral_constant<int, 4> kFour;
    if (!s.nearest && s.channels == 1) return scatter(std::integral_constant<int, 1>{}, kFour);
    if (!s.nearest && s.channels == 3) return scatter(std::integral_constant<int, 3>{}, kFour);
  }
  scatter(s.channels, s.nearest ? 1 : 4);
}

template <typename V>
TFA_INLINE Lane<V> SumOfLanes(V v) {
  if constexpr (kLaneCount<V> == 2) {
    return v[0] + v[1];
  } else {
    Vec<Lane<V>, kLaneCount<V> / 2> halves[2];
    memcpy(halves, &v, sizeof(v));
    return SumOfLanes(halves[0] + halves[1]);
  }
}

// Writes the gradient of each point's two coordinates.
template <typename T, typename W>
__attribute__((noinline)) void SlopeTile(const Sampling s, const Source<T> source,
                                         const Tile<W>& tile, const T* upstream, W* slopes) {
  for (int i = 0; i < tile.count; ++i, upstream += s.channels) {
    const Taps<T> taps(s, source, tile, i);
    const auto [a, b, c, d] = taps.from;
    const W dx = tile.dx[i], dy = tile.dy[i];
    Point<W> sum = {};
    int64_t k = 0;
    if (s.channels >= kLanes<T>) {
      Point<Vec<W>> lanes = {};
      for (; k + kLanes<T> <= s.channels; k += kLanes<T>) {
        AddSlope(Load(upstream + k), Load(a + k), Load(b + k), Load(c + k), Load(d + k), dx, dy,
                 lanes);
      }
      sum = {SumOfLanes(lanes.x), SumOfLanes(lanes.y)};
    }
    for (int rest = 0; rest < kLanes<T> - 1 && k < s.channels; ++rest, ++k)
      AddSlope(Widen(upstream[k]), Widen(a[k]), Widen(b[k]), Widen(c[k]), Widen(d[k]), dx, dy, sum);
    StoreSlope<W>(s, {tile.x[i], tile.y[i]}, tile.row[i] == kOutside, sum, slopes + 2 * i);
  }
}

}  // namespace
}  // namespace tfa
