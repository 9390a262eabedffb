// The second stage of nearest interpolation. It only moves bytes, so all dtypes share it.
#pragma once

#include "custom_ops/runtime/sampling/simd_tile.h"

namespace tfa {
namespace {

// `bytes` is the size of a pixel, and may be a constant. Points that are not plain get the fill.
template <typename Bytes>
TFA_INLINE void CopyPixels(const char* pixels, const char* fill, Bytes bytes,
                           const int32_t* corners, int count, int64_t ahead, char* to) {
  constexpr int kGroup = kLanes<float>;
  using Whole = Vec<int32_t>;
  const auto copy_each = [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const int64_t offset = int64_t{corners[i]} * bytes;
      Prefetch(pixels, offset + ahead * bytes);
      memcpy(to + i * bytes, offset < 0 ? fill : pixels + offset, bytes);
    }
  };
  int i = 0;
  for (; i + kGroup <= count; i += kGroup) {
    const Whole group = LoadRaw<Whole>(corners + i);
    // Shifts and shears mostly read neighbours in one row.
    if (SignBits(group | (group - LaneNumbers<Whole>() != corners[i])) == 0) {
      memcpy(to + i * bytes, pixels + int64_t{corners[i]} * bytes, kGroup * bytes);
    } else if (SignBits(~group) == 0) {
      for (int k = 0; k < kGroup; ++k) memcpy(to + (i + k) * bytes, fill, bytes);
    } else {
      copy_each(i, i + kGroup);
    }
  }
  copy_each(i, count);
}

__attribute__((flatten, noinline)) void CopyPlain(const void* pixels, const void* fill,
                                                  int64_t pixel_bytes, const int32_t* corners,
                                                  int count, int64_t ahead, void* output) {
  const auto copy = [&](auto bytes) {
    CopyPixels(static_cast<const char*>(pixels), static_cast<const char*>(fill), bytes, corners,
               count, ahead, static_cast<char*>(output));
  };
  if (pixel_bytes == 1) return copy(std::integral_constant<int, 1>{});
  if (pixel_bytes == 3) return copy(std::integral_constant<int, 3>{});
  if (pixel_bytes == 4) return copy(std::integral_constant<int, 4>{});
  if (pixel_bytes == 12) return copy(std::integral_constant<int, 12>{});
  copy(pixel_bytes);
}

template <int kAxes, typename T, typename P>
void CopyTile(const Sampling& s, const Source<T>& source, const Tile<kAxes, 1, P>& tile,
              T* output) {
  CopyPlain(source.pixels, source.fill, s.channels * sizeof(T), tile.corner, tile.count, tile.ahead,
            output);
  tile.ForEachOnEdge([&](int i) {
    const P weight = tile.template StencilAt<P>(i).Sum([](int) { return P{1}; });
    const T* from = source.pixels + tile.TapsAt(s, i)[0];
    for (int64_t c = 0; c < s.channels; ++c)
      output[i * s.channels + c] = weight == 1 ? from[c] : Narrow<T>(weight);
  });
}

}  // namespace
}  // namespace tfa
