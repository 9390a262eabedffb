// Three vectors hold a whole number of pixels. The lane count is no multiple of 3, so in each lane
// they hold one red, one green and one blue, and blending alone sorts them by channel. A pixel's
// green is then one lane after its red, and its blue two.
#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_cpu.h"
#include "custom_ops/runtime/simd/streaming.h"

namespace tfa {
namespace {

// Lane l comes from v[(kFirst + kSlope * l) % 3].
template <int kFirst, int kSlope, typename V, int... kLane>
TFA_INLINE V Blend(const V (&v)[3], std::integer_sequence<int, kLane...>) {
  constexpr int kCount = sizeof...(kLane);
  const V two = __builtin_shufflevector(v[0], v[1],
                                        (kLane + ((kFirst + kSlope * kLane) % 3 == 1) * kCount)...);
  return __builtin_shufflevector(two, v[2],
                                 (kLane + ((kFirst + kSlope * kLane) % 3 == 2) * kCount)...);
}

template <int kBy, typename V, int... kLane>
TFA_INLINE V Rotate(V v, std::integer_sequence<int, kLane...>) {
  return __builtin_shufflevector(v, v, ((kLane + kBy) % sizeof...(kLane))...);
}

template <typename T>
TFA_INLINE void TransformThree(const ColourMatrix<Wide<T>>& matrix, const T* from, T* to) {
  using V = Vec<Wide<T>>;
  constexpr int kCount = kLanes<T>;
  constexpr std::make_integer_sequence<int, kCount> kAll;
  // Lane l of vector j is channel (j * kCount + l) % 3, and kCount is its own inverse modulo 3.
  const V in[] = {Load(from), Load(from + kCount), Load(from + 2 * kCount)};
  const V red = Blend<0, 2 * kCount>(in, kAll);
  const V green = Rotate<1>(Blend<kCount, 2 * kCount>(in, kAll), kAll);
  const V blue = Rotate<2>(Blend<2 * kCount, 2 * kCount>(in, kAll), kAll);
  const V out[] = {matrix.Channel(0, red, green, blue),
                   Rotate<kCount - 1>(matrix.Channel(1, red, green, blue), kAll),
                   Rotate<kCount - 2>(matrix.Channel(2, red, green, blue), kAll)};
  Store(Blend<0, 1>(out, kAll), to);
  Store(Blend<kCount, 1>(out, kAll), to + kCount);
  Store(Blend<2 * kCount, 1>(out, kAll), to + 2 * kCount);
}

#if defined(__AVX512F__)
// Sixteen pixels, four in each quarter of a vector, and otherwise as below.
template <>
TFA_INLINE void TransformThree(const ColourMatrix<float>& matrix, const uint8_t* from,
                               uint8_t* to) {
  using Eight = Vec<int32_t, 8>;
  const auto bytes =
      BitCast<__m512i>(__builtin_shufflevector(LoadRaw<Eight>(from), LoadRaw<Eight>(from + 16), 0,
                                               1, 2, 0, 3, 4, 5, 0, 6, 7, 12, 0, 13, 14, 15, 0));
  const auto channel = [&](uint32_t c) {
    const auto places =
        Vec<uint32_t>{0, 3, 6, 9, 0, 3, 6, 9, 0, 3, 6, 9, 0, 3, 6, 9} + (0x80808000 + c);
    return __builtin_convertvector(
        BitCast<Vec<int32_t>>(_mm512_shuffle_epi8(bytes, BitCast<__m512i>(places))), Vec<float>);
  };
  const Vec<float> red = channel(0), green = channel(1), blue = channel(2);
  const auto result = [&](int c) {
    return _mm512_maskz_cvtps_epi32(
        0xffff,
        _mm512_maskz_min_ps(0xffff, _mm512_set1_ps(255), matrix.Channel(c, red, green, blue)));
  };
  const __m512i last = result(2);
  const __m512i planes =
      _mm512_packus_epi16(_mm512_packs_epi32(result(0), result(1)), _mm512_packs_epi32(last, last));
  const __m128i order = _mm_setr_epi8(0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11, 0, 0, 0, 0);
  const auto pixels = BitCast<Vec<int32_t>>(
      _mm512_shuffle_epi8(planes, _mm512_maskz_broadcast_i32x4(0xffff, order)));
  StoreRaw(__builtin_shufflevector(pixels, pixels, 0, 1, 2, 4, 5, 6, 8, 9), to);
  StoreRaw(__builtin_shufflevector(pixels, pixels, 10, 12, 13, 14), to + 32);
}
#elif defined(__AVX2__)
// Eight pixels, four in each half of a vector. One shuffle of bytes both sorts and widens a
// channel.
TFA_INLINE void TransformEight(const ColourMatrix<float>& matrix, const uint8_t* from,
                               uint8_t* to) {
  const __m256i bytes = _mm256_set_m128i(LoadRaw<__m128i>(from + 8), LoadRaw<__m128i>(from));
  const auto channel = [&](uint32_t c) {
    // A set top bit makes a byte zero.
    const auto places = Vec<uint32_t, 8>{0, 3, 6, 9, 4, 7, 10, 13} + (0x80808000 + c);
    return _mm256_cvtepi32_ps(_mm256_shuffle_epi8(bytes, BitCast<__m256i>(places)));
  };
  const __m256 red = channel(0), green = channel(1), blue = channel(2);
  // NaN becomes the lowest integer, and packing turns all below zero into zero.
  const auto result = [&](int c) {
    return _mm256_cvtps_epi32(
        _mm256_min_ps(_mm256_set1_ps(255), matrix.Channel(c, red, green, blue)));
  };
  const __m256i last = result(2);
  const __m256i planes =
      _mm256_packus_epi16(_mm256_packs_epi32(result(0), result(1)), _mm256_packs_epi32(last, last));
  const __m128i order = _mm_setr_epi8(0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11, 0, 0, 0, 0);
  const __m256i pixels =
      _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(planes, _mm256_set_m128i(order, order)),
                                  _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
  StoreRaw(_mm256_castsi256_si128(pixels), to);
  StoreRaw(_mm_cvtsi128_si64(_mm256_extracti128_si256(pixels, 1)), to + 16);
}

template <>
TFA_INLINE void TransformThree(const ColourMatrix<float>& matrix, const uint8_t* from,
                               uint8_t* to) {
  for (int i = 0; i < 3 * kLanes<uint8_t>; i += 24) TransformEight(matrix, from + i, to + i);
}
#endif

}  // namespace

template <Isa kIsa, typename T>
void TransformVectors(const PixelStep<T>& step, int64_t pixels, int64_t begin, int64_t end) {
  const auto [matrix, from, to] = step;
  int64_t pixel = begin;
  if (IsWorthStreaming<T>(3 * pixels) && from != to) {
    constexpr int kBatch = 8 * kLineBytes / sizeof(T);
    for (; pixel + kBatch <= end; pixel += kBatch) {
      alignas(kLineBytes) T batch[3 * kBatch];
#pragma GCC unroll 1
      for (int i = 0; i < 3 * kBatch; i += 3 * kLanes<T>) {
        Fetch(from + 3 * pixel + i + kFetchAhead<T>, 3 * kLanes<T>);
        TransformThree(matrix, from + 3 * pixel + i, batch + i);
      }
      StreamCopy(batch, 3 * kBatch, to + 3 * pixel);
    }
    FinishStreaming();
  }
  for (; pixel + kLanes<T> <= end; pixel += kLanes<T>)
    TransformThree(matrix, from + 3 * pixel, to + 3 * pixel);
  if (pixel == end) return;
  T rest[3 * kLanes<T>] = {};
  std::copy(from + 3 * pixel, from + 3 * end, rest);
  TransformThree(matrix, rest, rest);
  std::copy_n(rest, 3 * (end - pixel), to + 3 * pixel);
}

template void TransformVectors<kThisIsa>(const PixelStep<uint8_t>&, int64_t, int64_t, int64_t);
template void TransformVectors<kThisIsa>(const PixelStep<Half>&, int64_t, int64_t, int64_t);
template void TransformVectors<kThisIsa>(const PixelStep<BFloat16>&, int64_t, int64_t, int64_t);
template void TransformVectors<kThisIsa>(const PixelStep<float>&, int64_t, int64_t, int64_t);
template void TransformVectors<kThisIsa>(const PixelStep<double>&, int64_t, int64_t, int64_t);

}  // namespace tfa
