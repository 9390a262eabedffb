// Portable vectors for `*_simd.cc` files. They take the usual operators, and `mask ? a : b`.
#pragma once

#include <algorithm>

#include "custom_ops/runtime/core/numeric_types.h"
#include "custom_ops/runtime/core/vector_math.h"
#include "custom_ops/runtime/simd/isa.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace tfa {

// A namespace for each instruction set keeps their definitions apart.
#if defined(TFA_BUILD_AVX512)
inline namespace avx512 {
constexpr Isa kThisIsa = Isa::kAvx512;
constexpr int kVectorBytes = 64;
#elif defined(TFA_BUILD_AVX2)
inline namespace avx2 {
constexpr Isa kThisIsa = Isa::kAvx2;
constexpr int kVectorBytes = 32;
#else
inline namespace baseline {
constexpr Isa kThisIsa = Isa::kBaseline;
constexpr int kVectorBytes = 16;
#endif

template <typename T, int kCount = kVectorBytes / sizeof(T)>
using Vec = typename VectorOf<T, kCount>::type;

// How many elements of storage type T one vector of Wide<T> holds.
template <typename T>
constexpr int kLanes = kVectorBytes / sizeof(Wide<T>);

// Copies bytes as they are, from and to any alignment.
template <typename V>
TFA_INLINE V LoadRaw(const void* from) {
  V v;
  memcpy(&v, from, sizeof(v));
  return v;
}

template <typename V>
TFA_INLINE void StoreRaw(V v, void* to) {
  memcpy(to, &v, sizeof(v));
}

// Reads kLanes<T> elements and widens them.
template <typename T>
TFA_INLINE Vec<Wide<T>> Load(const T* from) {
  using V = Vec<Wide<T>>;
  if constexpr (std::is_same_v<T, Wide<T>>) {
    return LoadRaw<V>(from);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return BitCast<V>(BitCast<Vec<uint32_t>>(__builtin_convertvector(
                          LoadRaw<Vec<uint16_t, kLanes<T>>>(from), Vec<int32_t>))
                      << 16);
#if defined(__AVX512F__)
  } else if constexpr (std::is_same_v<T, Half>) {
    return _mm512_maskz_cvtph_ps(0xffff, LoadRaw<__m256i>(from));
  } else if constexpr (std::is_same_v<T, uint8_t>) {
    return __builtin_convertvector(
        BitCast<Vec<int32_t>>(_mm512_maskz_cvtepu8_epi32(0xffff, LoadRaw<__m128i>(from))), V);
#elif defined(TFA_BUILD_AVX2)
  } else if constexpr (std::is_same_v<T, Half>) {
    return _mm256_cvtph_ps(LoadRaw<__m128i>(from));
  } else if constexpr (std::is_same_v<T, uint8_t>) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(LoadRaw<int64_t>(from))));
#endif
  } else {
    V v = {};
    for (int i = 0; i < kLanes<T>; ++i) v[i] = Widen(from[i]);
    return v;
  }
}

// Narrows as Narrow<T> does, and writes kLanes<T> elements.
template <typename T>
TFA_INLINE void Store(Vec<Wide<T>> v, T* to) {
  if constexpr (std::is_same_v<T, Wide<T>>) {
    StoreRaw(v, to);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    const auto bits = BitCast<Vec<uint32_t>>(v);
    const auto rounded = v != v ? 0x7fc0u : (bits + 0x7fffu + (bits >> 16 & 1)) >> 16;
    StoreRaw(__builtin_convertvector(rounded, Vec<uint16_t, kLanes<T>>), to);
#if defined(__AVX512F__)
  } else if constexpr (std::is_same_v<T, Half>) {
    StoreRaw(_mm512_maskz_cvtps_ph(0xffff, v, _MM_FROUND_TO_NEAREST_INT), to);
#elif defined(TFA_BUILD_AVX2)
  } else if constexpr (std::is_same_v<T, Half>) {
    StoreRaw(_mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT), to);
#endif
  } else if constexpr (std::is_same_v<T, uint8_t>) {
#if defined(__AVX512F__)
    // The maximum turns NaN into zero, and both conversions saturate.
    const __m512i all = _mm512_maskz_cvtps_epu32(0xffff, _mm512_maskz_max_ps(0xffff, v, __m512{}));
    StoreRaw(_mm512_maskz_cvtusepi32_epi8(0xffff, all), to);
#elif defined(TFA_BUILD_AVX2)
    // NaN becomes the lowest integer, and packing turns all below zero into zero.
    const __m256i all = _mm256_cvtps_epi32(_mm256_min_ps(_mm256_set1_ps(255), v));
    const __m128i words =
        _mm_packs_epi32(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1));
    StoreRaw(_mm_cvtsi128_si64(_mm_packus_epi16(words, words)), to);
#else
    // Adding 2^23 rounds, and leaves the integer in the lowest byte.
    const auto whole = BitCast<Vec<int32_t>>(Min(v > 0.0f ? v : 0.0f, 255.0f) + 0x1p23f) & 255;
    StoreRaw(__builtin_convertvector(whole, Vec<uint8_t, kLanes<T>>), to);
#endif
  } else {
    for (int i = 0; i < kLanes<T>; ++i) to[i] = Narrow<T>(v[i]);
  }
}

// For the remainder of a loop: touches only `count` elements; the other lanes are zero.
template <typename T>
TFA_INLINE Vec<Wide<T>> LoadPartial(const T* from, int64_t count) {
  T buffer[kLanes<T>] = {};
  std::copy_n(from, count, buffer);
  return Load(buffer);
}

template <typename T>
TFA_INLINE void StorePartial(Vec<Wide<T>> v, T* to, int64_t count) {
  T buffer[kLanes<T>];
  Store(v, buffer);
  std::copy_n(buffer, count, to);
}

// output[i] = function(inputs[i]...) for i in [begin, end). `output` may be one of the inputs.
template <typename Function, typename Output, typename... Inputs>
TFA_INLINE void Map(const Function function, int64_t begin, int64_t end, Output* output,
                    const Inputs*... inputs) {
  constexpr int kStep = kLanes<Output>;
  int64_t i = begin;
  for (; i + kStep <= end; i += kStep) Store(function(Load(inputs + i)...), output + i);
  if (i < end) StorePartial(function(LoadPartial(inputs + i, end - i)...), output + i, end - i);
}

}  // inline namespace
}  // namespace tfa
