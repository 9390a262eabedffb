// The second stage for pixels of at most four bytes: photos and masks of bytes, and most volumes.
// There the points fill the vectors, since one 64-bit load holds two neighbouring pixels.
#pragma once

#include "custom_ops/runtime/sampling/simd_blend.h"

namespace tfa {
namespace {

using Words = Vec<uint32_t>;

// One byte of each lane, in a single instruction where there is one.
TFA_INLINE Words ByteOf(Words words, uint32_t byte) {
  if (byte == 0) return words & 255;
  if (byte == 3) return words >> 24;
  // A place within 128 bits, and three times the sign that asks for zero.
  [[maybe_unused]] const Words places = (LaneNumbers<Words>() % 4 * 4 + byte) | 0x80808000;
#if defined(__AVX512BW__)
  return BitCast<Words>(_mm512_shuffle_epi8(BitCast<__m512i>(words), BitCast<__m512i>(places)));
#elif defined(TFA_BUILD_AVX2)
  return BitCast<Words>(_mm256_shuffle_epi8(BitCast<__m256i>(words), BitCast<__m256i>(places)));
#else
  return words >> 8 * byte & 255;
#endif
}

// In each lane, the eight bytes from an offset on.
template <typename T>
struct EightBytes {
  Words low, high;

  template <size_t... kLane>
  TFA_INLINE static Words HalfOfLanes(const T* base, const uint32_t* offsets,
                                      std::index_sequence<kLane...>) {
    return BitCast<Words>(Vec<uint64_t>{LoadRaw<uint64_t>(base + offsets[kLane])...});
  }

  template <size_t... kLane>
  TFA_INLINE static EightBytes OfHalves(Words a, Words b, std::index_sequence<kLane...>) {
    return {__builtin_shufflevector(a, b, (2 * kLane)...),
            __builtin_shufflevector(a, b, (2 * kLane + 1)...)};
  }

  TFA_INLINE Vec<float> operator[](int element) const {
    if constexpr (std::is_same_v<T, float>) return BitCast<Vec<float>>(element ? high : low);
    const Words values = ByteOf(element < 4 ? low : high, element % 4);
    return __builtin_convertvector(BitCast<Vec<int32_t>>(values), Vec<float>);
  }
};

// Whether offsets fit in a lane, and the first pixel is the corner of a plain point.
template <int kAxes, int kTaps>
bool FitsInLanes(const Sampling& s) {
  return s.image_size() <= INT32_MAX && Tile<kAxes, kTaps, float>::CornerLimit(s) > 0;
}

// The taps of a vector of points.
template <int kChannels, int kAxes, int kTaps, typename T>
struct LanePixels {
  using Numbers = Taps<kAxes, kTaps>;
  EightBytes<T> pairs[Numbers::kCount / 2];

  // A point that is not plain reads the first pixels instead, and must be mended later.
  static void FindOffsets(const Tile<kAxes, kTaps, float>& tile, uint32_t* offsets) {
    for (int i = 0; i < tile.count; i += kLanes<float>)
      StoreRaw(Max(LoadRaw<Vec<int32_t>>(tile.corner + i), 0) * kChannels, offsets + i);
  }

  TFA_INLINE LanePixels(const Sampling& s, const T* image, const uint32_t* offsets) {
    constexpr int kHalf = kLanes<float> / 2;
    // The offsets of one half fit in the registers.
    Words halves[2][Numbers::kCount / 2];
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
#pragma GCC unroll 4
      for (int pair = 0; pair < Numbers::kCount / 2; ++pair) {
        const T* base = image + Numbers::Offset(s, 2 * pair) * kChannels;
        halves[half][pair] = EightBytes<T>::HalfOfLanes(base, offsets + half * kHalf,
                                                        std::make_index_sequence<kHalf>());
      }
    }
#pragma GCC unroll 4
    for (int pair = 0; pair < Numbers::kCount / 2; ++pair)
      pairs[pair] = EightBytes<T>::OfHalves(halves[0][pair], halves[1][pair],
                                            std::make_index_sequence<2 * kHalf>());
  }

  TFA_INLINE auto Reader(int c) const {
    return [this, c](int tap) __attribute__((always_inline)) {
      return pairs[tap >> 1][(tap & 1) * kChannels + c];
    };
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

template <int kChannels, int kAxes, int kTaps, typename T>
__attribute__((flatten, noinline)) void BlendInLanes(const Sampling s, const Source<T> source,
                                                     const Tile<kAxes, kTaps, float>& tile,
                                                     T* output) {
  constexpr int kPixelBytes = kChannels * sizeof(T);
  using Lanes = LanePixels<kChannels, kAxes, kTaps, T>;
  alignas(64) uint32_t offsets[kTilePoints];
  Lanes::FindOffsets(tile, offsets);
  uint32_t fill = 0;
  memcpy(&fill, source.fill, kPixelBytes);
  alignas(64) uint8_t blended[kTilePoints * kPixelBytes + 16];
  for (int i = 0, count = tile.count; i < count; i += kLanes<float>) {
    tile.template PrefetchNext<kLanes<float>, kPixelBytes>(i, output);
    const auto corners = LoadRaw<Vec<int32_t>>(tile.corner + i);
    Words pixels = {};
    if (SignBits(corners) != (1u << kLanes<float>)-1) {
      Prefetch(source.pixels + offsets[i], tile.ahead * kPixelBytes);
      const Lanes lanes(s, source.pixels, offsets + i);
      const auto stencil = tile.template StencilAt<Vec<float>>(i);
#pragma GCC unroll 4
      for (int c = 0; c < kChannels; ++c) {
        Vec<float> sum = stencil.Sum(lanes.Reader(c));
        if constexpr (std::is_same_v<T, float>) {
          pixels = BitCast<Words>(sum);
        } else {
          if (kTaps == 4) sum = Min(sum, 255.0f);
          // NaN becomes zero. Adding 2^23 rounds, and leaves the integer in the lowest byte.
          const Words rounded = BitCast<Words>((sum > 0.0f ? sum : 0.0f) + 0x1p23f);
          // Its exponent lies in the highest byte, which a shift drops and only a fourth channel
          // needs.
          pixels |= (c == 0 && kChannels == 4 ? rounded & 255 : rounded) << 8 * c;
        }
      }
    }
    pixels = corners < 0 ? fill + Words{} : pixels;
    if constexpr (kPixelBytes == 4) {
      StoreRaw(pixels, blended + i * kPixelBytes);
    } else {
      StorePixels<kChannels>(pixels, blended + i * kPixelBytes,
                             std::make_index_sequence<kVectorBytes>());
    }
  }
  memcpy(output, blended, tile.count * kPixelBytes);
  tile.ForEachOnEdge([&](int i) {
    const Four pixel = BlendOnEdge<kChannels>(s, source, tile, i);
    for (int c = 0; c < kChannels; ++c) output[i * kChannels + c] = Narrow<T>(pixel[c]);
  });
}

}  // namespace
}  // namespace tfa
