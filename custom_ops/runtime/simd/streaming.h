// Writes past the cache, for `*_simd.cc` files. An ordinary store first reads the line that it is
// about to overwrite, which is a third of the traffic of a loop that waits for memory.
#pragma once

#include "custom_ops/runtime/simd/simd.h"

namespace tfa {
namespace {

constexpr int kLineBytes = 64;

// An output this large would not stay in the cache until its next use anyway.
template <typename T>
bool IsWorthStreaming(int64_t count) {
#ifdef __AVX2__
  return count >= int64_t{16 << 20} / int64_t{sizeof(T)};
#else
  return false;
#endif
}

// How many elements lie between `at` and the start of a cache line.
template <typename T>
TFA_INLINE int64_t CountToLine(const T* at) {
  return -reinterpret_cast<uintptr_t>(at) % kLineBytes / sizeof(T);
}

// Stores a whole vector at a multiple of its size. It is quick only if the rest of the cache line
// is streamed right away too.
template <typename V>
TFA_INLINE void Stream(V v, void* to) {
  static_assert(sizeof(V) == kVectorBytes);
#if defined(__AVX512F__)
  _mm512_stream_si512(static_cast<__m512i*>(to), BitCast<__m512i>(v));
#elif defined(__AVX2__) && !defined(TFA_BUILD_AVX512)
  _mm256_stream_si256(static_cast<__m256i*>(to), BitCast<__m256i>(v));
#else
  StoreRaw(v, to);
#endif
}

// For results that were made in a buffer of a few kilobytes. That suits a long chain of arithmetic
// better than Stream, behind which loads at the same place in another page would have to wait.
template <typename T>
TFA_INLINE void StreamCopy(const T* from, int64_t count, T* to) {
  constexpr int kLine = kLineBytes / sizeof(T), kStep = kVectorBytes / sizeof(T);
  int64_t i = std::min(count, CountToLine(to));
  std::copy_n(from, i, to);
  for (; i + kLine <= count; i += kLine) {
    for (int k = 0; k < kLine; k += kStep) Stream(LoadRaw<Vec<int32_t>>(from + i + k), to + i + k);
  }
  std::copy(from + i, from + count, to + i);
}

// A thread calls this before it hands on what it has streamed.
TFA_INLINE void FinishStreaming() {
#ifdef __AVX2__
  _mm_sfence();
#endif
}

// Asks for `count` elements ahead of their use. They go only as far as the second cache, so that
// they do not crowd the work in hand out of the first.
template <typename T>
TFA_INLINE void Fetch(const T* first, int64_t count) {
  for (int64_t i = 0; i < count; i += kLineBytes / sizeof(T)) __builtin_prefetch(first + i, 0, 2);
}

// How far ahead a loop over one array fetches. The processor's own guesses stop at each page.
template <typename T>
constexpr int kFetchAhead = 4096 / sizeof(T);

}  // namespace
}  // namespace tfa
