// The mean of bytes. Sums of integers are exact, so each column can keep a running one.
#pragma once

#include "custom_ops/image/separable_filter/separable_filter_geometry.h"
#include "custom_ops/runtime/simd/scratch_rows.h"

namespace tfa {
namespace {

// Below these areas, each of the two ways in ByteMeans::Divide rounds correctly.
constexpr int64_t kSmallArea = 128, kLargeArea = 1 << 15;

inline bool IsByteMean(const SeparableFilter<float>& filter, float constant) {
  const auto is_even = [](const float* weights, int64_t taps) {
    return std::count(weights, weights + taps, static_cast<float>(1.0 / taps)) == taps;
  };
  const Window& window = filter.window;
  return window.area() > 1 && window.area() < kLargeArea && Narrow<uint8_t>(constant) == constant &&
         is_even(filter.vertical, window.rows.taps) &&
         is_even(filter.horizontal, window.columns.taps);
}

// Sum is uint16_t below kSmallArea, and otherwise int32_t.
template <typename Sum>
class ByteMeans {
 public:
  ByteMeans(const Window& window, uint8_t constant, const uint8_t* x)
      : window_(window),
        x_(x),
        constant_row_(window.row_length(), constant),
        scratch_(2, ScratchLength(), window.columns.before() * window.channels),
        padded_(scratch_[0]),
        groups_(scratch_[1]) {
    // The last chunk of a row reads beyond it.
    std::fill_n(padded_, ScratchLength(), 0);
    std::fill_n(groups_, ScratchLength(), 0);
  }

  // Rows count through all images.
  void Run(int64_t begin, int64_t end, uint8_t* y) {
    const int64_t length = window_.row_length(), channels = window_.channels;
    Sum* const inside = &padded_[window_.columns.before() * channels];
    for (int64_t row = begin; row < end; ++row) {
      const int64_t top = row % window_.rows.size;
      const auto tap = [&](int64_t i) {
        const int64_t source = window_.rows.Source(top + i);
        return source < 0 ? constant_row_.data() : x_ + (row - top + source) * length;
      };
      if (row == begin || top == 0) {
        std::fill_n(inside, length, 0);
        for (int64_t i = 0; i < window_.rows.taps; ++i) Add(tap(i), length, inside);
      } else {
        Slide(tap(window_.rows.taps - 1), tap(-1), length, inside);
      }
      window_.columns.ForEachPad([&](int64_t position, int64_t source) {
        for (int64_t c = 0; c < channels; ++c) {
          padded_[position * channels + c] =
              source < 0 ? window_.rows.taps * constant_row_[0] : inside[source * channels + c];
        }
      });
      SumAcross(y + row * length, tap(window_.rows.taps), y + std::min(row + 1, end - 1) * length);
    }
  }

 private:
  static constexpr int kVectors = 8, kStep = kLaneCount<Vec<Sum>>, kChunk = kVectors * kStep;

  // `count` arrays, each `step` after the one before.
  struct Shifts {
    const Sum* first;
    int64_t count, step;
  };

  int64_t ScratchLength() const { return window_.columns.padded() * window_.channels + 2 * kChunk; }

  static void Add(const uint8_t* __restrict row, int64_t length, Sum* __restrict sums) {
    for (int64_t i = 0; i < length; ++i) sums[i] += row[i];
  }

  static void Slide(const uint8_t* __restrict enters, const uint8_t* __restrict leaves,
                    int64_t length, Sum* __restrict sums) {
    for (int64_t i = 0; i < length; ++i) sums[i] += enters[i] - leaves[i];
  }

  static TFA_INLINE void SumChunk(std::initializer_list<Shifts> all, int64_t at, Sum* to) {
    Vec<Sum> sums[kVectors] = {};
    for (const Shifts& shifts : all) {
      const Sum* from = shifts.first + at;
      for (int64_t j = 0; j < shifts.count; ++j, from += shifts.step) {
        LoadShifted<kVectors>(from, [&](int k, Vec<Sum> values) { sums[k] += values; });
      }
    }
#pragma GCC unroll 8
    for (int k = 0; k < kVectors; ++k) StoreRaw(sums[k], to + k * kStep);
  }

  // A wide window is a sum of groups of columns, and of the columns that are left over.
  __attribute__((noinline)) void SumAcross(uint8_t* means, const uint8_t* next_input,
                                           const uint8_t* next_output) {
    const int64_t taps = window_.columns.taps, step = window_.channels;
    const int64_t length = window_.row_length(), area = window_.area();
    const int64_t group = std::sqrt(taps), groups = taps < 12 ? 0 : taps / group;
    const Sum* const columns = padded_;
    for (int64_t at = 0; groups > 0 && at < length + (groups - 1) * group * step; at += kChunk)
      SumChunk({{columns, group, step}}, at, &groups_[at]);
    const Shifts whole{groups_, groups, group * step};
    const Shifts rest{columns + groups * group * step, taps - groups * group, step};
    for (int64_t at = 0; at < length; at += kChunk) {
      Fetch(next_input + at, kChunk);
      Fetch(next_output + at, kChunk);
      Sum sums[kChunk];
      SumChunk({whole, rest}, at, sums);
      uint8_t last[kChunk];
      uint8_t* const to = at + kChunk <= length ? means + at : last;
      area % 2 == 0 ? Divide<true>(sums, area, to) : Divide<false>(sums, area, to);
      if (to == last) std::copy_n(last, length - at, means + at);
    }
  }

  // Rounds to the nearest, and ties, which only an even area has, to even.
  template <bool kHasTies>
  TFA_INLINE void Divide(const Sum* __restrict sums, Sum area, uint8_t* __restrict means) const {
    if constexpr (sizeof(Sum) == 2) {
      const Sum reciprocal = reciprocal_, half = area / 2;
      const int shift = shift_ + 1;
      // Apart, the compiler keeps each of these loops in 16 bits.
      Sum quotients[kChunk];
      for (int i = 0; i < kChunk; ++i)
        quotients[i] = uint32_t{static_cast<Sum>(2 * (sums[i] + half))} * reciprocal >> 16;
      for (int i = 0; i < kChunk; i += kStep) {
        auto mean = LoadRaw<Vec<Sum>>(quotients + i) >> shift;
        const auto raised = LoadRaw<Vec<Sum>>(sums + i) + half;
        if constexpr (kHasTies) mean &= ~(BitCast<Vec<Sum>>(mean * area == raised) & 1);
        StoreRaw(mean, quotients + i);
      }
      std::copy_n(quotients, kChunk, means);
    } else {
      for (int i = 0; i < kChunk; ++i)
        means[i] = BitCast<uint32_t>(static_cast<float>(sums[i]) / area + 0x1p23f);
    }
  }

  const Window& window_;
  const uint8_t* x_;
  std::vector<uint8_t> constant_row_;
  const ScratchRows<Sum> scratch_;
  Sum *const padded_, *const groups_;
  // 1 / area, scaled up to fill 16 bits.
  const int shift_ = std::ilogb(window_.area() - 1);
  const uint16_t reciprocal_ = CeilDiv(int64_t{1} << (16 + shift_), window_.area());
};

}  // namespace
}  // namespace tfa
