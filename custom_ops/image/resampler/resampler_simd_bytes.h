// The second stage for photos and masks of bytes. There the points fill the vectors, since one
// 64-bit load holds two neighbouring pixels.
#pragma once

#include "custom_ops/image/resampler/resampler_simd_blend.h"

namespace tfa {
namespace {

using Words = Vec<uint32_t>;

// In each lane, the eight bytes from an offset on.
struct EightBytes {
  Words low, high;

  template <size_t... kLane>
  TFA_INLINE EightBytes(const uint8_t* base, const uint32_t* offsets,
                        std::index_sequence<kLane...>) {
    constexpr int kHalf = sizeof...(kLane);
    const auto first = BitCast<Words>(Vec<uint64_t>{LoadRaw<uint64_t>(base + offsets[kLane])...});
    const auto second =
        BitCast<Words>(Vec<uint64_t>{LoadRaw<uint64_t>(base + offsets[kHalf + kLane])...});
    low = __builtin_shufflevector(first, second, (2 * kLane)..., (2 * (kHalf + kLane))...);
    high = __builtin_shufflevector(first, second, (2 * kLane + 1)..., (2 * (kHalf + kLane) + 1)...);
  }

  TFA_INLINE Vec<float> operator[](int byte) const {
    const Words values = (byte < 4 ? low : high) >> 8 * (byte % 4) & 255;
    return __builtin_convertvector(BitCast<Vec<int32_t>>(values), Vec<float>);
  }
};

// Writes the lowest kChannels bytes of each lane, and after them up to 16 bytes more.
template <int kChannels, size_t... kByte>
TFA_INLINE void StorePixels(Words pixels, uint8_t* to, std::index_sequence<kByte...>) {
  // Every instruction set can move bytes within 128 bits.
  Vec<uint8_t, 16> parts[kVectorBytes / 16];
  const auto bytes = BitCast<Vec<uint8_t>>(pixels);
  StoreRaw(__builtin_shufflevector(
               bytes, bytes,
               (kByte / 16 * 16 + (kByte % 16 / kChannels * 4 + kByte % 16 % kChannels) % 16)...),
           parts);
  for (int i = 0; i < kVectorBytes / 16; ++i) StoreRaw(parts[i], to + 4 * kChannels * i);
}

template <int kChannels>
__attribute__((noinline)) void BlendBytePixels(const Sampling s, const Source<uint8_t> source,
                                               const Tile<float>& tile, uint8_t* output) {
  constexpr int kStep = kLanes<float>;
  constexpr auto kHalf = std::make_index_sequence<kStep / 2>();
  const int count = tile.count;
  const uint32_t width = s.width, height = s.height, stride = width * kChannels;
  const uint32_t last_offset = s.image_size() - stride - 8;

  // A cell that is not plain reads the first one instead. Those on the edge are mended last.
  alignas(64) uint32_t offsets[kTilePoints];
  uint32_t on_edge[kTilePoints / kStep];
  for (int i = 0; i < count; i += kStep) {
    const Words column = LoadRaw<Words>(tile.column + i), row = LoadRaw<Words>(tile.row + i);
    const Words offset = row * stride + column * kChannels;
    const auto is_plain = (column < width - 1) & (row < height - 1) & (offset <= last_offset);
    StoreRaw(is_plain ? offset : Words{}, offsets + i);
    on_edge[i / kStep] = SignBits(~is_plain & (row != uint32_t(kOutside)));
  }

  uint32_t fill = 0;
  for (int c = 0; c < kChannels; ++c) fill |= uint32_t{source.fill[c]} << 8 * c;
  uint8_t blended[kTilePoints * kChannels + 16];
  for (int i = 0; i < count; i += kStep) {
    const auto rows = LoadRaw<Vec<int32_t>>(tile.row + i);
    Words pixels = {};
    if (SignBits(rows != kOutside) != 0) {
      Prefetch(source.pixels, offsets[i] + tile.ahead * kChannels);
      const EightBytes top(source.pixels, offsets + i, kHalf);
      const EightBytes bottom(source.pixels + stride, offsets + i, kHalf);
      const Vec<float> dx = Load(tile.dx + i), dy = Load(tile.dy + i);
#pragma GCC unroll 4
      for (int c = 0; c < kChannels; ++c) {
        const Vec<float> sum =
            TapWeight(0, dx, dy) * top[c] + TapWeight(1, dx, dy) * top[kChannels + c] +
            TapWeight(2, dx, dy) * bottom[c] + TapWeight(3, dx, dy) * bottom[kChannels + c];
        // NaN becomes zero. Adding 2^23 rounds, and leaves the integer in the lowest byte.
        pixels |= (BitCast<Words>((sum > 0.0f ? sum : 0.0f) + 0x1p23f) & 255) << 8 * c;
      }
    }
    StorePixels<kChannels>(rows == kOutside ? fill + Words{} : pixels, blended + i * kChannels,
                           std::make_index_sequence<kVectorBytes>());
  }
  memcpy(output, blended, count * kChannels);

  for (int first = 0; first < count; first += kStep) {
    for (uint32_t lanes = on_edge[first / kStep]; lanes != 0; lanes &= lanes - 1) {
      const int i = first + __builtin_ctz(lanes);
      if (i >= count) break;
      const Taps<uint8_t> taps(s, source, tile, i);
      for (int c = 0; c < kChannels; ++c)
        output[i * kChannels + c] = Narrow<uint8_t>(taps.Blend(c));
    }
  }
}

// Returns whether it could take the tile.
template <typename T, typename P>
bool BlendBytes(const Sampling& s, const Source<T>& source, const Tile<P>& tile, T* output) {
  if constexpr (std::is_same_v<T, uint8_t>) {
    const bool has_first_cell = s.image_size() >= s.width * s.channels + 8;
    if (s.channels > 4 || !has_first_cell || s.image_size() > INT32_MAX) return false;
    constexpr decltype(&BlendBytePixels<1>) kByChannels[] = {
        BlendBytePixels<1>, BlendBytePixels<2>, BlendBytePixels<3>, BlendBytePixels<4>};
    kByChannels[s.channels - 1](s, source, tile, output);
    return true;
  }
  return false;
}

}  // namespace
}  // namespace tfa
