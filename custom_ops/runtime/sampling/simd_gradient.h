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

// Adds each point's upstream gradient to those of its taps that lie in the slices of `band`, which
// `sums` holds. kChannels is 0 for any number.
template <int kChannels, int kAxes, int kTaps, typename T, typename W>
__attribute__((flatten, noinline)) void ScatterTile(const Sampling s,
                                                    const Tile<kAxes, kTaps, W>& tile,
                                                    const Range band, const T* upstream, W* sums) {
  using Numbers = Taps<kAxes, kTaps>;
  constexpr int kLast = kAxes - 1;
  const int64_t channels = kChannels ? kChannels : s.channels;
  const int64_t stride = s.Stride(kLast) * channels, start = band.begin * stride;
  const uint64_t thickness = band.end - band.begin;
  for (int64_t i = 0; i < tile.count; ++i, upstream += channels) {
    const int64_t corner = tile.corner[i], slice = tile.first_tap[kLast][i] - band.begin;
    if (kChannels && i % 4 == 0) {
      tile.PrefetchCoordinates(i, 4);
      Prefetch(upstream, kTilePoints * channels * sizeof(T));
    }
    const auto stencil = tile.template StencilAt<W>(i);
    // Takes the taps of one slice. `offset_of(tap)` is negative for those that have no pixel.
    const auto scatter = [&](int k, auto is_plain, const auto& offset_of) {
      const auto spread = [&](int64_t c, auto v) {
        using V = decltype(v);
        const V share = stencil.weight[kLast][k] * LoadAs<V>(upstream + c);
        Spread<kLast - 1>(stencil, k << Numbers::kBits * kLast, share, [&](int tap, W w, V given) {
          const int64_t at = offset_of(tap);
          if (is_plain || at >= 0) StoreAs(LoadAs<V>(sums + at + c) + w * given, sums + at + c);
        });
      };
      if constexpr (kChannels == 0) ForColumns<W>(channels, spread);
      for (int c = 0; c < kChannels; ++c) spread(c, W{});
    };
    if (__builtin_expect(corner >= 0, true)) {
      const int64_t at = corner * channels - start;
      const auto offset_of = [&](int tap) { return at + Numbers::Offset(s, tap) * channels; };
#pragma GCC unroll 2
      for (int k = 0; k < kTaps; ++k)
        if (uint64_t(slice + k) < thickness) scatter(k, std::true_type{}, offset_of);
    } else if (corner == kOnEdge) {
      const Numbers taps = tile.TapsAt(s, i);
      TFA_KEEP_LOOP
      for (int k = 0; k < kTaps; ++k) {
        if (uint64_t(taps.offset[kLast][k] - start) < thickness * stride)
          scatter(k, std::false_type{}, [&](int tap) { return taps[tap] - start; });
      }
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
    tile.PrefetchCoordinates(i, kLanes<float>);
    Prefetch(upstream, (kTilePoints + i) * sizeof(float));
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
                                           Slopes<kAxes, W>& slopes, Q* gradient) {
  const int count = tile.count;
  const W* by_slot[kAxes];
  for (int a = 0; a < kAxes; ++a) {
    by_slot[s.Slot(a)] = slopes.along[a];
    for (int i = 0; i < count; i += kLanes<W>)
      Store(ByCoordinate(s, Load(tile.scale[a] + i), Load(slopes.along[a] + i)),
            slopes.along[a] + i);
  }
  W buffer[kAxes * kTilePoints];
  for (int i = 0; i < count; ++i)
    for (int slot = 0; slot < kAxes; ++slot) buffer[kAxes * i + slot] = by_slot[slot][i];
  Convert(buffer, kAxes * count, gradient);
}

}  // namespace
}  // namespace tfa
