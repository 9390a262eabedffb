// The second stage of nearest interpolation. It only moves bytes, so all dtypes share it.
#pragma once

#include "custom_ops/image/resampler/resampler_simd_tile.h"

namespace tfa {
namespace {

// `bytes` is the size of a pixel, and may be a constant.
template <typename P, typename Bytes>
TFA_INLINE void CopyPixels(int64_t width, const char* pixels, const char* fill, Bytes bytes,
                           const Tile<P>& tile, char* to) {
  constexpr int kGroup = kLanes<float>;
  using Whole = Vec<int32_t>;
  const int64_t ahead = tile.ahead * bytes;
  const auto offset_of = [&](int i) { return (tile.row[i] * width + tile.column[i]) * bytes; };
  const auto copy_each = [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const int64_t offset = offset_of(i);
      Prefetch(pixels, offset + ahead);
      memcpy(to + i * bytes, tile.row[i] == kOutside ? fill : pixels + offset, bytes);
    }
  };
  const int count = tile.count;
  int i = 0;
  for (; i + kGroup <= count; i += kGroup) {
    const Whole rows = LoadRaw<Whole>(tile.row + i), columns = LoadRaw<Whole>(tile.column + i);
    // Shifts and shears mostly read neighbours in one row.
    const Whole strays = (rows ^ tile.row[i]) | ((columns - LaneNumbers<Whole>()) ^ tile.column[i]);
    if (SignBits(strays != 0) == 0) {
      memcpy(to + i * bytes, pixels + offset_of(i), kGroup * bytes);
    } else if (SignBits(~rows) == 0) {
      for (int k = 0; k < kGroup; ++k) memcpy(to + (i + k) * bytes, fill, bytes);
    } else {
      copy_each(i, i + kGroup);
    }
  }
  copy_each(i, count);
}

template <typename P>
__attribute__((flatten, noinline)) void CopyTile(const Sampling& s, const void* pixels,
                                                 const void* fill, int64_t pixel_bytes,
                                                 const Tile<P>& tile, void* output) {
  const auto copy = [&](auto bytes) {
    CopyPixels(s.width, static_cast<const char*>(pixels), static_cast<const char*>(fill), bytes,
               tile, static_cast<char*>(output));
  };
  switch (pixel_bytes) {
    case 1:
      return copy(std::integral_constant<int, 1>{});
    case 3:
      return copy(std::integral_constant<int, 3>{});
    case 4:
      return copy(std::integral_constant<int, 4>{});
    case 12:
      return copy(std::integral_constant<int, 12>{});
    default:
      return copy(pixel_bytes);
  }
}

}  // namespace
}  // namespace tfa
