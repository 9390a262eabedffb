// Medians of large windows of bytes, after Perreault and Hébert (2007). Each column keeps a
// histogram of its part of the window, so a step to the right adds one and subtracts one. A key
// has two digits of four bits, and the median is found digit by digit.
#pragma once

#include "custom_ops/image/median_filter/median_filter_simd_tile.h"
#include "custom_ops/runtime/simd/scratch_rows.h"

namespace tfa {
namespace {

// A count must leave its top bit free.
constexpr int64_t kLargestHistogramArea = (1 << 15) - 1;

// Lane k counts the digits that are less than k.
using Counts = Vec<uint16_t, 16>;

TFA_INLINE Counts CountsOf(int digit) {
  static constexpr uint16_t kStep[32] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                                         1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  return LoadRaw<Counts>(kStep + 15 - digit);
}

// The digit that has `n` before it in sorted order.
TFA_INLINE int NthDigit(Counts counts, uint16_t n) {
  const auto beyond = BitCast<Vec<uint64_t, 4>>((n - counts) >> 15);
  // The product adds up the four lanes of a word.
  return 15 - ((beyond[0] + beyond[1] + beyond[2] + beyond[3]) * 0x0001000100010001 >> 48);
}

struct Histogram {
  Counts high, low[16];  // The low digits are counted for each high one.

  TFA_INLINE void Add(int8_t key) {
    high += CountsOf((key >> 4) + 8);
    low[(key >> 4) + 8] += CountsOf(key & 15);
  }

  TFA_INLINE void Remove(int8_t key) {
    high -= CountsOf((key >> 4) + 8);
    low[(key >> 4) + 8] -= CountsOf(key & 15);
  }
};

// The sum of `width` columns. It follows the low digits only of the last answer's high digit.
class WindowHistogram {
 public:
  TFA_INLINE WindowHistogram(const Histogram* first, int64_t width) : first_(first), width_(width) {
    for (int64_t x = 0; x < width; ++x) high_ += first[x].high;
    Follow(0);
  }

  TFA_INLINE void StepRight() {
    high_ += first_[width_].high - first_->high;
    low_ += first_[width_].low[followed_] - first_->low[followed_];
    ++first_;
  }

  // The key that has `n` before it in sorted order.
  TFA_INLINE int8_t Nth(int n) {
    if (const int high = NthDigit(high_, n); high != followed_) Follow(high);
    return (followed_ - 8) * 16 + NthDigit(low_, n - high_[followed_]);
  }

 private:
  TFA_INLINE void Follow(int high) {
    followed_ = high, low_ = Counts{};
    for (int64_t x = 0; x < width_; ++x) low_ += first_[x].low[high];
  }

  const Histogram* first_;
  int64_t width_;
  int followed_;
  Counts high_ = {}, low_;
};

__attribute__((noinline)) void SelectByHistogram(const Tile<int8_t> tile) {
  const int64_t width = tile.columns + tile.window_columns - 1, area = tile.area();
  // One to spare, for the step past the last output.
  const AlignedArray<Histogram> storage(width + 1);
  Histogram* columns = storage;
  for (int64_t channel = 0; channel < tile.channels; ++channel) {
    const auto at = [&](int64_t y, int64_t x) {
      return y * tile.stride + x * tile.channels + channel;
    };
    std::fill_n(columns, width + 1, Histogram{});
    for (int64_t y = 1 - tile.window_rows; y < tile.rows; ++y) {
      for (int64_t x = 0; x < width; ++x) {
        columns[x].Add(tile.padded[at(y + tile.window_rows - 1, x)]);
        if (y > 0) columns[x].Remove(tile.padded[at(y - 1, x)]);
      }
      if (y < 0) continue;
      WindowHistogram window(columns, tile.window_columns);
      for (int64_t x = 0; x < tile.columns; ++x, window.StepRight()) {
        tile.lower[at(y, x)] = window.Nth((area - 1) / 2);
        if (area % 2 == 0) tile.upper[at(y, x)] = window.Nth(area / 2);
      }
    }
  }
}

}  // namespace
}  // namespace tfa
