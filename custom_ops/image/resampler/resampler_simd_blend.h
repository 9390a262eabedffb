// The second stage of the forward pass: it reads the pixels that a tile has located.
#pragma once

#include "custom_ops/image/resampler/resampler_simd_tile.h"

namespace tfa {
namespace {

// Whether all four taps of a cell exist.
TFA_INLINE bool IsInterior(const Sampling& s, uint64_t column, uint64_t row) {
  return column < static_cast<uint64_t>(s.width - 1) && row < static_cast<uint64_t>(s.height - 1);
}

TFA_INLINE int64_t TapOffset(const Sampling& s, int tap) {
  return (tap >> 1) * s.width + (tap & 1);
}

// The four pixels of a point, and their weights.
template <typename T>
struct Taps {
  const T* from[4];
  Wide<T> weight[4];

  template <typename P>
  TFA_INLINE Taps(const Sampling& s, const Source<T>& source, const Tile<P>& tile, int i) {
    const int64_t column = tile.column[i], row = tile.row[i];
    for (int tap = 0; tap < 4; ++tap) weight[tap] = TapWeight<Wide<T>>(tap, tile.dx[i], tile.dy[i]);
    if (IsInterior(s, column, row)) {
      const T* corner = source.pixels + (row * s.width + column) * s.channels;
      Prefetch(corner, tile.ahead * s.channels * int64_t{sizeof(T)});
      for (int tap = 0; tap < 4; ++tap) from[tap] = corner + TapOffset(s, tap) * s.channels;
      return;
    }
    for (int tap = 0; tap < 4; ++tap) {
      const int64_t pixel = TapPixel(s, tap, column, row);
      // A fill of NaN must not reach a point that lies exactly on the image's edge.
      const T* beyond = weight[tap] != 0 ? source.fill : source.zeros;
      from[tap] = pixel < 0 ? beyond : source.pixels + pixel * s.channels;
    }
  }

  template <typename Read>
  TFA_INLINE auto Blend(int64_t c, Read read) const {
    return weight[0] * read(from[0] + c) + weight[1] * read(from[1] + c) +
           weight[2] * read(from[2] + c) + weight[3] * read(from[3] + c);
  }

  TFA_INLINE Wide<T> Blend(int64_t c) const {
    return Blend(c, [](const T* value) { return Widen(*value); });
  }
};

template <typename T, typename P>
__attribute__((noinline)) void BlendManyChannels(const Sampling s, const Source<T> source,
                                                 const Tile<P>& tile, T* to) {
  for (int i = 0; i < tile.count; ++i, to += s.channels) {
    const Taps<T> taps(s, source, tile, i);
    if constexpr (std::is_same_v<Wide<T>, double>) {
      for (int64_t c = 0; c < s.channels; ++c) to[c] = Narrow<T>(taps.Blend(c));
    } else {
      // The last vector overlaps the one before it.
      for (int64_t next = 0; next < s.channels; next += kLanes<T>) {
        const int64_t c = std::min(next, s.channels - kLanes<T>);
        Store(taps.Blend(c, [](const T* values) { return Load(values); }), to + c);
      }
    }
  }
}

// The most channels that count as few.
constexpr int kFew = std::max(4, kLanes<float> - 1);

// Widens four elements, but may read kLanes<T> of them.
template <typename T>
TFA_INLINE Vec<float, 4> LoadFour(const T* from) {
  if constexpr (std::is_same_v<T, float>) {
    return LoadRaw<Vec<float, 4>>(from);
  } else {
    const auto all = Load(from);
    return __builtin_shufflevector(all, all, 0, 1, 2, 3);
  }
}

// Blends four channels at once even if there are fewer: the next point overwrites the excess.
template <typename T, bool kAtMostFour>
__attribute__((noinline)) void BlendFewChannels(const Sampling s, const Source<T> source,
                                                const Tile<float>& tile, T* output) {
  const int count = tile.count;
  const int64_t channels = s.channels, stride = s.width * channels, pixels = s.height * s.width;
  // The fast loop takes cells that lie within the image, and whose excess does too.
  const int32_t limit =
      pixels > INT32_MAX ? 0 : pixels - s.width - 1 - CeilDiv(kLanes<T>, channels);
  const uint32_t width = s.width, height = s.height;
  int32_t corner[kTilePoints];
  float weight[4][kTilePoints];
  for (int i = 0; i < count; ++i) {
    const uint32_t column = tile.column[i], row = tile.row[i];
    const int32_t pixel = row * width + column;
    corner[i] =
        (column < width - 1) & (row < height - 1) & (pixel < limit) & (limit > 0) ? pixel : -1;
    for (int tap = 0; tap < 4; ++tap) weight[tap][i] = TapWeight(tap, tile.dx[i], tile.dy[i]);
  }

  float fill[kFew + 4] = {}, blended[kTilePoints * kFew + 4];
  Convert(source.fill, channels, fill);
  const int64_t span = kAtMostFour ? 4 : channels;
  const int64_t ahead = tile.ahead * channels * int64_t{sizeof(T)};
  float* to = blended;
  for (int i = 0; i < count; ++i, to += channels) {
    if (__builtin_expect(corner[i] >= 0, true)) {
      const T* from = source.pixels + corner[i] * channels;
      Prefetch(from, ahead);
      for (int64_t c = 0; c < span; c += 4, from += 4) {
        StoreRaw(weight[0][i] * LoadFour(from) + weight[1][i] * LoadFour(from + channels) +
                     weight[2][i] * LoadFour(from + stride) +
                     weight[3][i] * LoadFour(from + stride + channels),
                 to + c);
      }
    } else if (tile.row[i] == kOutside) {
      for (int64_t c = 0; c < span; c += 4) StoreRaw(LoadFour(fill + c), to + c);
    } else {
      const Taps<T> taps(s, source, tile, i);
      for (int64_t c = 0; c < std::min<int64_t>(channels, kFew); ++c) to[c] = taps.Blend(c);
    }
  }
  Convert(blended, count * channels, output);
}

template <typename T, typename P>
void BlendTile(const Sampling& s, const Source<T>& source, const Tile<P>& tile, T* output) {
  if constexpr (std::is_same_v<Wide<T>, float>) {
    if (s.channels <= 4) return BlendFewChannels<T, true>(s, source, tile, output);
    if (s.channels <= kFew) return BlendFewChannels<T, false>(s, source, tile, output);
  }
  BlendManyChannels(s, source, tile, output);
}

}  // namespace
}  // namespace tfa
