// The second stage of the gradients.
#pragma once

#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/sampling/simd_lanes.h"

namespace tfa {
namespace {

// The slices that a tile's taps may fall in: rows of an image, or planes of a volume.
template <int kAxes, int kTaps, typename P>
Range Reach(const Sampling& s, const Tile<kAxes, kTaps, P>& tile) {
  int32_t top = INT32_MAX, bottom = kNowhere;
  for (int i = 0; i < tile.count; ++i) {
    const int32_t first = tile.first_tap[kAxes - 1][i], outside = -(tile.corner[i] == kOutside);
    top = std::min(top, (first & ~outside) | (INT32_MAX & outside));
    bottom = std::max(bottom, (first & ~outside) | (kNowhere & outside));
  }
  const int32_t slices = s.Side(kAxes - 1);
  if (bottom == kNowhere) return {0, 0};
  if (s.border == Border::kWrap && (top < 0 || bottom + kTaps > slices)) return {0, slices};
  // Taps beyond an edge fold back.
  return {std::min(top, slices - kTaps), std::max(bottom, 0) + kTaps};
}

// Adds `given`, times their weights, to the taps from `tap` on along the axes up to kAxis.
template <int kAxis, int kAxes, int kTaps, typename W, typename V, typename Add>
TFA_INLINE void Spread(const Stencil<kAxes, kTaps, W>& stencil, int tap, V given, const Add& add) {
#pragma GCC unroll 4
  for (int k = 0; k < kTaps; ++k, tap += 1 << kTaps / 2 * kAxis) {
    if constexpr (kAxis == 0) {
      add(tap, stencil.weight[0][k], given);
    } else {
      Spread<kAxis - 1>(stencil, tap, stencil.weight[kAxis][k] * given, add);
    }
  }
}

// Adds one point's upstream gradient to the taps of its slice number `k`. `sum_of(tap)` gives a
// tap's pixel, or with kMayLack null. kChannels is 0 for any number.
template <int kChannels, bool kMayLack, int kAxes, int kTaps, typename W, typename T,
          typename SumOf>
TFA_INLINE void ScatterToSlice(const Stencil<kAxes, kTaps, W>& stencil, int k, int64_t channels,
                               const T* upstream, const SumOf& sum_of) {
  const auto spread = [&](int64_t c, auto v) {
    using V = decltype(v);
    const V share = stencil.weight[kAxes - 1][k] * LoadAs<V>(upstream + c);
    Spread<kAxes - 2>(stencil, k << kTaps / 2 * (kAxes - 1), share, [&](int tap, W w, V given) {
      if (W* sum = sum_of(tap); !kMayLack || sum) StoreAs(LoadAs<V>(sum + c) + w * given, sum + c);
    });
  };
  if constexpr (kChannels == 0) ForColumns<W>(channels, spread);
  if constexpr (kChannels >= 2) spread(0, Vec<W, 2>{});
  if constexpr (kChannels % 2 == 1) spread(kChannels - 1, W{});
}

// For any point that is not outside. `sums` holds the slices of `band`, and other taps are left
// out.
template <int kChannels, int kAxes, int kTaps, typename T, typename W>
__attribute__((flatten, noinline)) void ScatterPoint(const Sampling& s,
                                                     const Tile<kAxes, kTaps, W>& tile, int i,
                                                     Range band, const T* upstream, W* sums) {
  const int64_t stride = s.Stride(kAxes - 1) * s.channels;
  const auto taps = tile.TapsAt(s, i);
  const auto stencil = tile.template StencilAt<W>(i);
  TFA_KEEP_LOOP
  for (int k = 0; k < kTaps; ++k) {
    const int64_t slice = taps.offset[kAxes - 1][k];
    if (slice < band.begin * stride || slice >= band.end * stride) continue;
    ScatterToSlice<kChannels, true>(stencil, k, s.channels, upstream, [&](int tap) {
      return taps[tap] < 0 ? nullptr : sums + (taps[tap] - band.begin * stride);
    });
  }
}

template <int kChannels, int kAxes, int kTaps, typename T, typename W>
__attribute__((flatten, noinline)) void ScatterTile(const Sampling s,
                                                    const Tile<kAxes, kTaps, W>& tile,
                                                    const Range band, const T* upstream, W* sums) {
  constexpr int kInSlice = Taps<kAxes, kTaps>::kCount / kTaps;
  const int64_t channels = kChannels ? kChannels : s.channels, stride = s.Stride(kAxes - 1);
  const uint64_t size = (band.end - band.begin) * stride, start = band.begin * stride;
  for (int64_t i = 0, count = tile.count; i < count; ++i, upstream += channels) {
    if (kChannels && i % 4 == 0)
      tile.template PrefetchNext<4, kChannels * sizeof(T)>(i, upstream - i * channels);
    if (__builtin_expect(tile.corner[i] < 0, false)) {
      if (tile.corner[i] == kOnEdge) ScatterPoint<kChannels>(s, tile, i, band, upstream, sums);
      continue;
    }
    const auto stencil = tile.template StencilAt<W>(i);
    uint64_t pixel = tile.corner[i] - start;
#pragma GCC unroll 2
    for (int k = 0; k < kTaps; ++k, pixel += stride) {
      if (pixel >= size) continue;
      W* corner = sums + pixel * channels;
      ScatterToSlice<kChannels, false>(stencil, k, channels, upstream, [&](int tap) {
        return corner + Taps<kAxes, kTaps>::Offset(s, tap & (kInSlice - 1)) * channels;
      });
    }
  }
}

// The gradients of the fractions of a tile's points.
template <int kAxes, typename W>
struct Slopes {
  alignas(64) ByPoint<W> along[kAxes];
};

// Adds those of a point that is not outside. V must come from WithVector.
template <typename V, int kAxes, int kTaps, typename T, typename W>
TFA_INLINE void AddSlopesOfPoint(const Sampling& s, const Source<T>& source,
                                 const Tile<kAxes, kTaps, W>& tile, int i, const T* upstream,
                                 Slopes<kAxes, W>& slopes) {
  const Pixels<kAxes, kTaps, T> pixels(s, source, tile, i);
  const auto stencil = tile.template StencilAt<W>(i);
  V sums[kAxes] = {};
  if (kLaneCount<V> == 1 && s.channels > 3) __builtin_unreachable();
  for (int64_t next = 0; next < s.channels; next += kLaneCount<V>) {
    // The last vector ends with the pixel; its lanes that have been counted are left out.
    const int64_t c = std::min(next, s.channels - kLaneCount<V>);
    const V given = LoadAs<V>(upstream + i * s.channels + c);
    stencil.ForEachSlope(pixels.template Reader<V>(c), [&](int a, V slope) {
      if constexpr (kLaneCount<V> == 1) {
        sums[a] += given * slope;
      } else {
        sums[a] = LaneNumbers<V>() >= W(next - c) ? sums[a] + given * slope : sums[a];
      }
    });
  }
  for (int a = 0; a < kAxes; ++a) slopes.along[a][i] += SumLanes(sums[a]);
}

template <typename V, int kAxes, int kTaps, typename T, typename W>
__attribute__((flatten, noinline)) void AddSlopes(const Sampling s, const Source<T> source,
                                                  const Tile<kAxes, kTaps, W>& tile,
                                                  const T* upstream, Slopes<kAxes, W>& slopes) {
  for (int i = 0; i < tile.count; ++i)
    if (tile.corner[i] != kOutside) AddSlopesOfPoint<V>(s, source, tile, i, upstream, slopes);
}

// A plain point's three channels go in one vector of four.
template <int kAxes, int kTaps>
__attribute__((flatten, noinline)) void AddSlopesOfRgb(const Sampling s, const Source<float> source,
                                                       const Tile<kAxes, kTaps, float>& tile,
                                                       const float* upstream,
                                                       Slopes<kAxes, float>& slopes) {
  const int64_t ahead = tile.ahead * 3 * sizeof(float);
  for (int64_t i = 0, count = tile.count; i < count; ++i) {
    if (i % 4 == 0) tile.template PrefetchNext<4, 3 * sizeof(float)>(i, upstream);
    if (tile.corner[i] < 0) continue;
    const float* corner = source.pixels + int64_t{tile.corner[i]} * 3;
    Prefetch(corner, ahead);
    const auto read = [&](int tap) {
      return LoadRaw<Four>(corner + Taps<kAxes, kTaps>::Offset(s, tap) * 3);
    };
    const Four given = LoadPixel<3>(upstream + i * 3);
    tile.template StencilAt<float>(i).ForEachSlope(read, [&](int a, Four slope) {
      slope *= given;
      slopes.along[a][i] += slope[0] + slope[1] + slope[2];
    });
  }
  tile.ForEachOnEdge([&](int i) { AddSlopesOfPoint<float>(s, source, tile, i, upstream, slopes); });
}

template <int kAxes, int kTaps>
__attribute__((flatten, noinline)) void AddSlopesInLanes(const Sampling s,
                                                         const Source<float> source,
                                                         const Tile<kAxes, kTaps, float>& tile,
                                                         const float* upstream,
                                                         Slopes<kAxes, float>& slopes) {
  using V = Vec<float>;
  using Lanes = LanePixels<1, kAxes, kTaps, float>;
  alignas(64) uint32_t offsets[kTilePoints];
  Lanes::FindOffsets(tile, offsets);
  for (int i = 0, count = tile.count; i < count; i += kLanes<float>) {
    tile.template PrefetchNext<kLanes<float>, sizeof(float)>(i, upstream);
    Prefetch(source.pixels + offsets[i], tile.ahead * sizeof(float));
    const auto is_plain = LoadRaw<Vec<int32_t>>(tile.corner + i) >= 0;
    const V given =
        i + kLanes<float> <= count ? Load(upstream + i) : LoadPartial(upstream + i, count - i);
    const Lanes lanes(s, source.pixels, offsets + i);
    tile.template StencilAt<V>(i).ForEachSlope(lanes.Reader(0), [&](int a, V slope) {
      Store(Load(slopes.along[a] + i) + (is_plain ? given * slope : V{}), slopes.along[a] + i);
    });
  }
  tile.ForEachOnEdge([&](int i) { AddSlopesOfPoint<float>(s, source, tile, i, upstream, slopes); });
}

// Writes the gradient of each point's coordinates.
template <int kAxes, int kTaps, typename W, typename Q>
__attribute__((noinline)) void StoreSlopes(const Sampling s, const Tile<kAxes, kTaps, W>& tile,
                                           Slopes<kAxes, W>& slopes, Q* __restrict gradient) {
  const int count = tile.count;
  const W* __restrict by_slot[kAxes];
  for (int a = 0; a < kAxes; ++a) {
    W* along = slopes.along[a];
    by_slot[s.Slot(a)] = along;
    for (int i = 0; i < count; i += kLanes<W>)
      Store(ByCoordinate(s, Load(tile.scale[a] + i), Load(along + i)), along + i);
  }
  for (int i = 0; i < count; ++i)
    for (int slot = 0; slot < kAxes; ++slot)
      gradient[kAxes * i + slot] = Narrow<Q>(by_slot[slot][i]);
}

}  // namespace
}  // namespace tfa
