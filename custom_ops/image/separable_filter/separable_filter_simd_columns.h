// The pass down the columns. Neighbouring output rows share most of their input, so it makes a band
// of them at once, and reads and widens each input row once for all.
#pragma once

#include "custom_ops/image/separable_filter/separable_filter_geometry.h"
#include "custom_ops/image/separable_filter/separable_filter_simd_sums.h"

namespace tfa {
namespace {

// With many equal weights, as in a large mean, neighbouring outputs share partial sums. A running
// sum of floats would lose digits and spread a NaN beyond its window.
template <typename W>
bool IsLargeMean(const W* weights, int64_t taps) {
  return taps >= 12 && std::count(weights, weights + taps, weights[0]) == taps;
}

template <typename T, typename W = Wide<T>>
class ColumnSums {
 public:
  static int64_t BandHeight(const SeparableFilter<W>& filter) {
    const Axis& rows = filter.window.rows;
    const bool is_mean = IsLargeMean(filter.vertical, rows.taps);
    return std::min(rows.size, is_mean ? std::min<int64_t>(rows.taps, 16) : kRows);
  }

  // Row r of a band goes to `sums + r * stride`.
  ColumnSums(const SeparableFilter<W>& filter, W constant, const T* x, W* sums, int64_t stride)
      : window_(filter.window),
        weights_(filter.vertical),
        is_mean_(IsLargeMean(weights_, window_.rows.taps)),
        constant_(constant),
        x_(x),
        sums_(sums),
        stride_(stride) {}

  // The first row that the band after this one adds, or some row if there is none.
  const T* Upcoming(int64_t image, int64_t top, int64_t height) const {
    const Axis& rows = window_.rows;
    const int64_t next = image * rows.size + top + height + rows.taps - 1 - rows.before();
    return x_ + std::min(next, window_.batch * rows.size - height) * window_.row_length();
  }

  void Sum(int64_t image, int64_t top, int64_t height, Lookahead<T>& ahead) {
    const Axis& rows = window_.rows;
    const int64_t length = window_.row_length();
    inputs_.resize(rows.taps + height - 1);
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const int64_t source = rows.Source(top + i);
      inputs_[i] = source < 0 ? nullptr : x_ + (image * rows.size + source) * length;
    }
    // The last chunk overlaps the one before it.
    if (constexpr int kChunk = kMeanVectors * kLanes<T>; is_mean_ && length >= kChunk) {
      for (int64_t at = 0; at < length; at += kChunk)
        Means(std::min(at, length - kChunk), height, ahead);
    } else if (constexpr int kStep = kVectors * kLanes<T>;
               height == kRows && rows.taps >= kRows - 1 && length >= kStep) {
      for (int64_t at = 0; at < length; at += kStep) {
        ahead.Advance(kRows * kStep);
        FourSums(std::min(at, length - kStep));
      }
    } else {
      for (int64_t row = 0; row < height; ++row) OneSum(row);
    }
  }

 private:
  using V = Vec<W>;
  // The sums take half of the registers.
  static constexpr int kRows = 4, kVectors = kVectorBytes == 64 ? 4 : 2, kMeanVectors = 4;

  template <int kCount>
  TFA_INLINE void Read(int64_t input, int64_t at, V (&values)[kCount]) const {
    if (const T* row = inputs_[input]; __builtin_expect(row != nullptr, 1)) {
#pragma GCC unroll 4
      for (int k = 0; k < kCount; ++k) values[k] = Load(row + at + k * kLanes<T>);
    } else {
#pragma GCC unroll 4
      for (V& value : values) value = Splat<V>(constant_);
    }
  }

  TFA_INLINE void FourSums(int64_t at) const {
    const int64_t taps = window_.rows.taps;
    V sums[kRows][kVectors] = {};
    // Adds an input to the outputs from `first` to `last`, whose windows hold it.
    const auto add = [&](int64_t input, int first, int last) __attribute__((always_inline)) {
      V values[kVectors];
      Read(input, at, values);
#pragma GCC unroll 4
      for (int row = first; row <= last; ++row) {
#pragma GCC unroll 4
        for (int k = 0; k < kVectors; ++k) sums[row][k] += weights_[input - row] * values[k];
      }
    };
#pragma GCC unroll 4
    for (int i = 0; i < kRows - 1; ++i) add(i, 0, i);
    for (int64_t i = kRows - 1; i < taps; ++i) add(i, 0, kRows - 1);
#pragma GCC unroll 4
    for (int i = 1; i < kRows; ++i) add(taps + i - 1, i, kRows - 1);
    W* const to = sums_ + at;
    const int64_t stride = stride_;
#pragma GCC unroll 4
    for (int row = 0; row < kRows; ++row) StoreAll(sums[row], to + row * stride);
  }

  // Every window of the band holds the last row of the first one. So it is a sum up from that row
  // and a sum down from the next, and nothing is ever subtracted.
  TFA_INLINE void Means(int64_t at, int64_t height, Lookahead<T>& ahead) const {
    const int64_t taps = window_.rows.taps, stride = stride_;
    const W weight = weights_[0];
    W* const to = sums_ + at;
    V up[kMeanVectors] = {}, down[kMeanVectors] = {}, values[kMeanVectors];
    for (int64_t i = taps - 1; i >= 0; --i) {
      Read(i, at, values);
#pragma GCC unroll 4
      for (int k = 0; k < kMeanVectors; ++k) up[k] += weight * values[k];
      if (i >= height) continue;
      StoreAll(up, to + i * stride);
      ahead.Advance(kMeanVectors * kLanes<T>);
    }
    for (int64_t row = 1; row < height; ++row) {
      Read(taps + row - 1, at, values);
#pragma GCC unroll 4
      for (int k = 0; k < kMeanVectors; ++k) {
        W* const sum = to + row * stride + k * kLanes<T>;
        down[k] += weight * values[k];
        Store(Load(sum) + down[k], sum);
      }
    }
  }

  void OneSum(int64_t row) {
    W padding = 0;
    terms_.clear();
    for (int64_t i = 0; i < window_.rows.taps; ++i) {
      if (inputs_[row + i]) {
        terms_.push_back({inputs_[row + i], weights_[i]});
      } else {
        padding += weights_[i] * constant_;
      }
    }
    WeightedSum<From::kImages>(terms_, padding, window_.row_length(), sums_ + row * stride_);
  }

  const Window window_;
  const W* const weights_;
  const bool is_mean_;
  const W constant_;
  const T* const x_;
  W* const sums_;
  const int64_t stride_;
  std::vector<const T*> inputs_;  // Null for constant padding.
  Terms<T> terms_;
};

}  // namespace
}  // namespace tfa
