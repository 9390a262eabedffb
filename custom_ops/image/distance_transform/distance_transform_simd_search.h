// Where every zero is near, trying the neighbours outwards for a vector of pixels at once is much
// faster than the envelope. The reach is bounded, so a line still takes linear time.
#pragma once

#include "custom_ops/image/distance_transform/distance_transform_math.h"
#include "custom_ops/runtime/simd/simd.h"

namespace tfa {
namespace {

template <typename V>
TFA_INLINE bool AnyAbove(V values, V limits) {
#if defined(__AVX512F__)
  if constexpr (std::is_same_v<V, Vec<float>>)
    return _mm512_cmp_ps_mask(values, limits, _CMP_GT_OQ);
#elif defined(__AVX2__) && !defined(TFA_BUILD_AVX512)
  return _mm256_movemask_epi8(BitCast<__m256i>(values > limits));
#endif
  const auto above = BitCast<Vec<uint64_t>>(values > limits);
  uint64_t any = 0;
  for (int i = 0; i < kLaneCount<Vec<uint64_t>>; ++i) any |= above[i];
  return any;
}

// The squared distances of a line whose neighbours lie `stride` apart, between infinite margins.
template <typename W>
class Search {
 public:
  using V = Vec<W>;
  static constexpr int kStep = kLanes<W>;

  Search(int64_t size, int64_t stride)
      : size_(size),
        stride_(stride),
        reach_(std::min<int64_t>(8 * kStep, CeilDiv(size - 1, kRound) * kRound)),
        squares_((size + 2 * reach_) * stride + kStep, INFINITY) {}

  W* squares() { return &squares_[reach_ * stride_]; }

  void SetWeight(double weight) {
    if (weight == weight_) return;
    weight_ = weight;
    for (int64_t d = 0; d <= reach_ + 1; ++d) costs_[d] = weight * (d * d);
  }

  // Lowers the squares at `at` to their least sums, unless the reach is too short to tell. No
  // square of a lane's line is below its `floor`.
  TFA_INLINE bool Lower(const W* at, V floor, V& least) const {
    for (int64_t d = 1; AnyAbove(least, floor + costs_[d]); d += kRound) {
      if (d > reach_) return d >= size_;
      V sums[kRound];
#pragma GCC unroll 8
      for (int i = 0; i < kRound; ++i) {
        const int64_t gap = (d + i) * stride_;
        sums[i] = Min(LoadRaw<V>(at - gap), LoadRaw<V>(at + gap)) + costs_[d + i];
      }
      least = Min(least, Min(Min(sums[0], sums[1]), Min(sums[2], sums[3])));
    }
    return true;
  }

 private:
  static constexpr int kRound = 4;

  const int64_t size_, stride_, reach_;
  std::vector<W> squares_;
  double weight_ = 0;
  W costs_[8 * kStep + 2];
};

// The search along the rows of an image without a spacing. Its squares are small whole numbers, of
// which a vector holds twice as many.
class WholeSearch {
 public:
  explicit WholeSearch(const Masks& masks)
      : length_(masks.row_length()),
        step_(masks.channels),
        reach_(std::min<int64_t>(kFar - 1, masks.width - 1)),
        squares_(length_ + 2 * reach_ * step_ + kStep, kFar * kFar),
        best_(length_ + kStep) {}

  // Turns vertical distances into Euclidean ones, unless one of those is too long.
  template <typename W>
  bool Solve(W* row) {
    int16_t *squares = &squares_[reach_ * step_], *best = best_.data();
    for (int64_t i = 0; i < length_; ++i) {
      const int16_t near = static_cast<int32_t>(Min(row[i], W{kFar}));
      best[i] = squares[i] = near * near;
    }
    for (int64_t i = 0; i < length_; i += kStep) {
      V least = LoadRaw<V>(best + i);
      for (int64_t d = 1; d <= reach_ && AnyAbove(least, V{} + static_cast<int16_t>(d * d));) {
        for (const int64_t last = std::min(d + 7, reach_); d <= last; ++d) {
          const V left = LoadRaw<V>(squares + i - d * step_);
          const V right = LoadRaw<V>(squares + i + d * step_);
          const V square = (left < right ? left : right) + static_cast<int16_t>(d * d);
          least = square < least ? square : least;
        }
      }
      if (AnyAbove(least, V{} + int16_t{kFar * kFar - 1})) return false;
      StoreRaw(least, best + i);
    }
    for (int64_t i = 0; i < length_; ++i) row[i] = std::sqrt(static_cast<W>(best[i]));
    return true;
  }

 private:
  using V = Vec<int16_t>;
  static constexpr int kStep = kLaneCount<V>;
  static constexpr int kFar = 127;  // Two of its squares add up within 16 bits.

  const int64_t length_, step_, reach_;
  std::vector<int16_t> squares_;  // Between margins that are far.
  std::vector<int16_t> best_;     // Zero past the end, so that those lanes ask for no search.
};

}  // namespace
}  // namespace tfa
