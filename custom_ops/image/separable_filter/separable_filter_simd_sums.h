// Weighted sums of flat arrays.
#pragma once

#include <vector>

#include "custom_ops/runtime/simd/scratch_rows.h"

namespace tfa {
namespace {

template <typename T>
struct Term {
  const T* values;
  Wide<T> weight;
};

template <typename T>
using Terms = std::vector<Term<T>>;

// Fetches the input of the next band bit by bit, while this one is worked on. `passes` is 1 or 2:
// how many of them share that.
template <typename T>
class Lookahead {
 public:
  Lookahead(const T* first, int passes) : next_(first), halved_(passes == 2) {}

  // A pass calls this for every `count` elements that it makes.
  TFA_INLINE void Advance(int64_t count) {
    Fetch(next_, count / 2);
    if (!halved_) Fetch(next_ + count / 2, count / 2);
    next_ += count >> halved_;
  }

 private:
  const T* next_;
  bool halved_;
};

template <typename T, int kVectors>
TFA_INLINE void StoreAll(const Vec<Wide<T>> (&v)[kVectors], T* to) {
  // Four vectors of floats make one of bytes. As in Store, NaN becomes zero.
#if defined(__AVX512F__)
  if constexpr (std::is_same_v<T, uint8_t> && kVectors % 4 == 0) {
    const auto whole = [&](int i) {
      return _mm512_maskz_cvtps_epi32(0xffff,
                                      _mm512_maskz_min_ps(0xffff, _mm512_set1_ps(255), v[i]));
    };
#pragma GCC unroll 2
    for (int i = 0; i < kVectors; i += 4) {
      const auto fours = BitCast<Vec<int32_t>>(
          _mm512_packus_epi16(_mm512_packs_epi32(whole(i), whole(i + 1)),
                              _mm512_packs_epi32(whole(i + 2), whole(i + 3))));
      StoreRaw(__builtin_shufflevector(fours, fours, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7,
                                       11, 15),
               to + i * kLanes<T>);
    }
    return;
  }
#elif defined(__AVX2__) && !defined(TFA_BUILD_AVX512)
  if constexpr (std::is_same_v<T, uint8_t> && kVectors % 4 == 0) {
    const auto whole = [&](int i) {
      return _mm256_cvtps_epi32(_mm256_min_ps(_mm256_set1_ps(255), v[i]));
    };
#pragma GCC unroll 2
    for (int i = 0; i < kVectors; i += 4) {
      const auto fours = BitCast<Vec<int32_t>>(
          _mm256_packus_epi16(_mm256_packs_epi32(whole(i), whole(i + 1)),
                              _mm256_packs_epi32(whole(i + 2), whole(i + 3))));
      StoreRaw(__builtin_shufflevector(fours, fours, 0, 4, 1, 5, 2, 6, 3, 7), to + i * kLanes<T>);
    }
    return;
  }
#endif
#pragma GCC unroll 8
  for (int i = 0; i < kVectors; ++i) Store(v[i], to + i * kLanes<T>);
}

// Where the terms lie: anywhere, or in ScratchRows.
enum class From { kImages, kScratch };

template <From kFrom, int kVectors, bool kStreamed = false, typename In, typename Out>
TFA_INLINE void SumVectors(const Terms<In>& terms, Wide<In> start, int64_t at, Out* to) {
  using V = Vec<Wide<In>>;
  V sums[kVectors];
#pragma GCC unroll 8
  for (V& sum : sums) sum = Splat<V>(start);
  for (const Term<In> term : terms) {
    const auto add = [&](int i, V values) { sums[i] += term.weight * values; };
    if constexpr (kFrom == From::kScratch) {
      LoadShifted<kVectors>(term.values + at, add);
    } else {
#pragma GCC unroll 8
      for (int i = 0; i < kVectors; ++i) add(i, Load(term.values + at + i * kLanes<In>));
    }
  }
  if constexpr (kStreamed) {
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) Stream(sums[i], to + i * kLanes<In>);
  } else {
    StoreAll(sums, to);
  }
}

// out[i] = start + the sum of weight * values[i]. `out` must not overlap any term. The `count`
// elements at `upcoming` are fetched meanwhile, so that the next pass does not wait for memory.
template <From kFrom, typename In, typename Out>
__attribute__((noinline)) void WeightedSum(const Terms<In>& terms, Wide<In> start, int64_t count,
                                           Out* out, const Out* upcoming = nullptr) {
  // Enough independent sums to hide the latency of an addition.
  constexpr int kVectors = sizeof(In) == 2 || sizeof(Out) == 2 ? 4 : 8, kStep = kLanes<In>;
  if (count < kStep) {
    for (int64_t at = 0; at < count; ++at) {
      Wide<In> sum = start;
      for (const auto [values, weight] : terms) sum += weight * Widen(values[at]);
      out[at] = Narrow<Out>(sum);
    }
    return;
  }
  int64_t at = 0;
  for (; at + kVectors * kStep <= count; at += kVectors * kStep) {
    if (upcoming) Fetch(upcoming + at, kVectors * kStep);
    SumVectors<kFrom, kVectors>(terms, start, at, out + at);
  }
  for (; at < count; at += kStep) {
    // The last vector overlaps the one before it.
    const int64_t first = std::min(at, count - kStep);
    SumVectors<kFrom, 1>(terms, start, first, out + first);
  }
}

// The same sum from zero, with the whole cache lines of `out` written past the cache. It must be
// longer than a line.
template <typename W>
__attribute__((noinline)) void StreamWeightedSum(const Terms<W>& terms, int64_t count, W* out,
                                                 Lookahead<W>& ahead) {
  constexpr int kLine = kLineBytes / sizeof(W), kInLine = kLine / kLanes<W>, kVectors = 8;
  const int64_t head = CountToLine(out), tail = (count - head) % kLine;
  // The lines at the ends are shared with other rows. They come last, when they have arrived.
  if (head > 0) __builtin_prefetch(out);
  if (tail > 0) __builtin_prefetch(out + count - 1);
  int64_t at = head;
  for (; at + kVectors * kLanes<W> <= count; at += kVectors * kLanes<W>) {
    ahead.Advance(kVectors * kLanes<W>);
    SumVectors<From::kScratch, kVectors, true>(terms, 0, at, out + at);
  }
  for (; at + kLine <= count; at += kLine)
    SumVectors<From::kScratch, kInLine, true>(terms, 0, at, out + at);
  W line[kLine];
  SumVectors<From::kScratch, kInLine>(terms, 0, 0, line);
  std::copy_n(line, head, out);
  SumVectors<From::kScratch, kInLine>(terms, 0, count - kLine, line);
  std::copy_n(line + kLine - tail, tail, out + at);
}

}  // namespace
}  // namespace tfa
