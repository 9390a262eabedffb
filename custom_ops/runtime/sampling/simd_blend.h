// The second stage of the forward pass: it takes one point at a time, and a vector of its channels.
#pragma once

#include "custom_ops/runtime/sampling/simd_tile.h"

namespace tfa {
namespace {

// V must come from WithVector.
template <typename V, int kAxes, int kTaps, typename T, typename P>
__attribute__((flatten, noinline)) void BlendManyChannels(const Sampling s, const Source<T> source,
                                                          const Tile<kAxes, kTaps, P>& tile,
                                                          T* to) {
  for (int i = 0; i < tile.count; ++i, to += s.channels) {
    if (tile.corner[i] == kOutside) {
      std::copy_n(source.fill, s.channels, to);
      continue;
    }
    const Pixels<kAxes, kTaps, T> pixels(s, source, tile, i);
    const auto stencil = tile.template StencilAt<Wide<T>>(i);
    // The last vector overlaps the one before it.
    for (int64_t next = 0; next < s.channels; next += kLaneCount<V>) {
      const int64_t c = std::min(next, s.channels - kLaneCount<V>);
      StoreAs(stencil.Sum(pixels.template Reader<V>(c)), to + c);
    }
  }
}

using Four = Vec<float, 4>;

// Touches only the pixel itself.
template <int kChannels, typename T>
TFA_INLINE Four LoadPixel(const T* from) {
  if constexpr (kChannels == 4) return LoadAs<Four>(from);
  return Four{LoadOne(from), kChannels > 1 ? LoadOne(from + 1) : 0,
              kChannels > 2 ? LoadOne(from + 2) : 0};
}

template <int kChannels, int kAxes, int kTaps, typename T>
__attribute__((noinline)) Four BlendOnEdge(const Sampling& s, const Source<T>& source,
                                           const Tile<kAxes, kTaps, float>& tile, int i) {
  const auto pixels = Pixels<kAxes, kTaps, T>::OnEdge(s, source, tile, i);
  return tile.template StencilAt<float>(i).Sum(
      [&](int tap) { return LoadPixel<kChannels>(pixels.from[tap]); });
}

// Widens kCount elements, but may read kLanes<T> of them.
template <int kCount, typename T>
TFA_INLINE Vec<float, kCount> LoadFirst(const T* from) {
  if constexpr (std::is_same_v<T, float>) {
    return LoadRaw<Vec<float, kCount>>(from);
  } else {
    const Vec<float> all = Load(from);
    return LoadRaw<Vec<float, kCount>>(&all);
  }
}

// The four lanes from kFirst on.
template <int kFirst, typename V, size_t... kLane>
TFA_INLINE Four FourFrom(V v, std::index_sequence<kLane...>) {
  v = __builtin_shufflevector(v, v, ((kFirst + kLane) % sizeof...(kLane))...);
  return __builtin_shufflevector(v, v, 0, 1, 2, 3);
}

// The taps along x are neighbours, so one load holds several of them.
template <int kChannels, int kAxes, int kTaps, typename T>
TFA_INLINE Four BlendPlain(const Sampling& s, const Stencil<kAxes, kTaps, float>& stencil,
                           const T* corner) {
  constexpr int kFit = kLanes<float> / kChannels;
  constexpr int kTogether = kFit >= kTaps ? kTaps : kFit >= 2 ? 2 : 1;
  constexpr int kWidth = kTogether * kChannels <= 4 ? 4 : kTogether * kChannels <= 8 ? 8 : 16;
  constexpr auto kAll = std::make_index_sequence<kWidth>();
  Four sum = {};
#pragma GCC unroll 4
  for (int k = 0; k < kTaps; k += kTogether) {
    const auto row = stencil.template Sum<0>([&](int tap) {
      return LoadFirst<kWidth>(corner + (k + Taps<kAxes, kTaps>::Offset(s, tap)) * kChannels);
    });
    const float* w = stencil.weight[0] + k;
    sum = k == 0 ? w[0] * FourFrom<0>(row, kAll) : sum + w[0] * FourFrom<0>(row, kAll);
    if constexpr (kTogether > 1) sum += w[1] * FourFrom<kChannels>(row, kAll);
    if constexpr (kTogether > 2) sum += w[2] * FourFrom<2 * kChannels>(row, kAll);
    if constexpr (kTogether > 2) sum += w[3] * FourFrom<3 * kChannels>(row, kAll);
  }
  return sum;
}

// The points from `first` on, side by side in a vector of 16 lanes.
template <int kChannels, int kAxes, typename T, size_t... kLane>
TFA_INLINE auto BlendFourPlain(const Sampling& s, const T* pixels,
                               const Tile<kAxes, 2, float>& tile, int64_t first, int64_t ahead,
                               std::index_sequence<kLane...>) {
  using V = Vec<float, sizeof...(kLane)>;
  const T* corners[4];
  for (int k = 0; k < 4; ++k) corners[k] = pixels + int64_t{tile.corner[first + k]} * kChannels;
  Prefetch(corners[0], ahead);
  Prefetch(corners[2], ahead);
  Stencil<kAxes, 2, V> stencil;
  for (int a = 0; a < kAxes; ++a) {
    const V fractions = LoadRaw<V>(tile.weight[a][1] + first);
    stencil.Set(a, __builtin_shufflevector(fractions, fractions, (kLane / kChannels)...));
  }
  return stencil.Sum([&](int tap) {
    // Eight lanes hold both of a point's taps along x.
    const int64_t row = Taps<kAxes, 2>::Offset(s, tap & ~1) * kChannels;
    const auto two_points = [&](int k) {
      return __builtin_shufflevector(LoadFirst<8>(corners[k] + row),
                                     LoadFirst<8>(corners[k + 1] + row), kLane...);
    };
    const V a = two_points(0), b = two_points(2);
    if (tap % 2 == 0)
      return __builtin_shufflevector(a, b, (kLane / kChannels % 4 * 8 + kLane % kChannels)...);
    return __builtin_shufflevector(a, b,
                                   (kLane / kChannels % 4 * 8 + kLane % kChannels + kChannels)...);
  });
}

template <int kChannels, int kAxes, int kTaps, typename T>
__attribute__((flatten, noinline)) void BlendFewChannels(const Sampling s, const Source<T> source,
                                                         const Tile<kAxes, kTaps, float>& tile,
                                                         T* output) {
  constexpr bool kInPlace = std::is_same_v<T, float>;
  constexpr int kPixelBytes = kChannels * sizeof(T);
  float buffer[kInPlace ? 1 : kTilePoints * kChannels];
  float* blended = kInPlace ? reinterpret_cast<float*>(output) : buffer;
  const Four fill = LoadPixel<kChannels>(source.fill);
  const int64_t ahead = tile.ahead * kPixelBytes, count = tile.count;
  const auto blend_plain = [&](int64_t i) {
    const T* corner = source.pixels + int64_t{tile.corner[i]} * kChannels;
    Prefetch(corner, ahead);
    return BlendPlain<kChannels>(s, tile.template StencilAt<float>(i), corner);
  };
  // Four points share their branches and prefetches.
  for (int64_t first = 0; first < count; first += 4) {
    tile.template PrefetchNext<4, kPixelBytes>(first, output);
    // Later points overwrite the excess.
    if ((count - first) * kChannels >= 16 && tile.AreFourPlain(first)) {
      float* to = blended + first * kChannels;
      if constexpr (kTaps == 2 && kLanes<float> == 16) {
        Store(BlendFourPlain<kChannels>(s, source.pixels, tile, first, ahead,
                                        std::make_index_sequence<16>()),
              to);
      } else {
#pragma GCC unroll 4
        for (int k = 0; k < 4; ++k) StoreRaw(blend_plain(first + k), to + k * kChannels);
      }
      continue;
    }
    for (int64_t i = first; i < std::min(first + 4, count); ++i) {
      const Four pixel = tile.corner[i] == kOutside ? fill
                         : tile.corner[i] >= 0      ? blend_plain(i)
                                                    : BlendOnEdge<kChannels>(s, source, tile, i);
      for (int c = 0; c < kChannels; ++c) blended[i * kChannels + c] = pixel[c];
    }
  }
  if constexpr (!kInPlace) Convert(buffer, count * kChannels, output);
}

}  // namespace
}  // namespace tfa
