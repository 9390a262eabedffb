// Medians of windows of any shape and modest area, found bit by bit from the top: a bit is set if
// at most half of the window lies below the value that this gives.
#pragma once

#include "custom_ops/image/median_filter/median_filter_simd_tile.h"
#include "custom_ops/runtime/simd/simd.h"

namespace tfa {
namespace {

// Beyond this, sliding is faster, or a count would not fit in a byte. Comparisons of 64 bytes take
// twice as long as those of 32.
template <typename Key>
constexpr int64_t kLargestCountedArea =
    std::min<int64_t>(254, 32 * std::min(kVectorBytes, 32) / (sizeof(Key) * sizeof(Key)));

template <typename Key>
__attribute__((noinline)) void SelectByCounting(const Tile<Key> tile) {
  using V = Vec<Key>;
  constexpr int kStep = kLaneCount<V>, kVectors = 4;
  static_assert(kVectors * sizeof(V) <= kTileSlackBytes);
  const int area = tile.area();
  int64_t taps[kLargestCountedArea<Key>];
  for (int t = 0; t < area; ++t)
    taps[t] = t / tile.window_columns * tile.stride + t % tile.window_columns * tile.channels;

  const auto select = [&](const Key* in, Key* out) {
    V found[kVectors];
    for (V& v : found) v = Splat<V>(std::numeric_limits<Key>::min());
    for (int shift = 8 * sizeof(Key) - 1; shift >= 0; --shift) {
      const Key bit = static_cast<Key>(uint64_t{1} << shift);
      V room[kVectors];
      for (V& v : room) v = Splat<V>((area - 1) / 2);
      for (int t = 0; t < area; ++t) {
        // A true comparison is -1.
        for (int i = 0; i < kVectors; ++i)
          room[i] += LoadRaw<V>(in + taps[t] + i * kStep) < (found[i] ^ bit);
      }
      for (int i = 0; i < kVectors; ++i) found[i] ^= (room[i] >= 0) & bit;
    }
    for (int i = 0; i < kVectors; ++i) StoreRaw(found[i], out + i * kStep);
  };

  // The upper middle is the next greater value if half of the window is greater than the lower.
  const auto select_next = [&](const Key* in, V lower) {
    const V greatest = Splat<V>(std::numeric_limits<Key>::max());
    V next = greatest, room = Splat<V>(area / 2);
    for (int t = 0; t < area; ++t) {
      const V value = LoadRaw<V>(in + taps[t]);
      room += value > lower;
      next = Min(next, value > lower ? value : greatest);
    }
    return room == 0 ? next : lower;
  };

  for (int64_t y = 0; y < tile.rows; ++y) {
    const int64_t begin = y * tile.stride, end = begin + tile.length();
    for (int64_t at = begin; at < end; at += kVectors * kStep)
      select(tile.padded + at, tile.lower + at);
    for (int64_t at = begin; area % 2 == 0 && at < end; at += kStep)
      StoreRaw(select_next(tile.padded + at, LoadRaw<V>(tile.lower + at)), tile.upper + at);
  }
}

}  // namespace
}  // namespace tfa
