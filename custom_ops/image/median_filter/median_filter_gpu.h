// The GPU's algorithms, with the method of MedianFilterCpu: a thread for each output.
#pragma once

#include "custom_ops/image/median_filter/median_filter_geometry.h"
#include "custom_ops/image/median_filter/median_filter_math.h"
#include "custom_ops/runtime/algorithms/deferred.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"

namespace tfa {

// A GPU compares no integers narrower than 32 bits.
template <typename T>
using WideKey = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;

// The keys of one output's window.
template <typename T>
struct WindowKeys {
  const Window& window;
  const T* at;  // The output's own pixel.
  int64_t row, column;
  T constant;

  TFA_HOST_DEVICE bool IsInterior() const {
    return window.rows.IsInterior(row) && window.columns.IsInterior(column);
  }

  TFA_HOST_DEVICE WideKey<T> Away(int64_t down, int64_t right) const {
    return ToKey(at[down * window.row_length() + right * window.channels]);
  }

  // Calls `visit(key)` for each tap, row by row.
  template <typename Visit>
  TFA_HOST_DEVICE void ForEach(const Visit& visit) const {
    const bool interior = IsInterior();
    for (int i = 0; i < int(window.rows.taps); ++i) {
      if (interior) {
        TFA_UNROLL_BY_4
        for (int j = 0; j < int(window.columns.taps); ++j)
          visit(Away(i - window.rows.before(), j - window.columns.before()));
        continue;
      }
      const int64_t y = window.rows.Source(row + i);
      for (int j = 0; j < int(window.columns.taps); ++j) {
        const int64_t x = window.columns.Source(column + j);
        visit(y < 0 || x < 0 ? ToKey(constant) : Away(y - row, x - column));
      }
    }
  }

  // The key of a given rank, from 0. Each pass halves the range of keys, and shrinks it to keys
  // that occur, so it takes about log2(area) passes and never more than the key has bits.
  TFA_HOST_DEVICE WideKey<T> ByBisection(int rank) const {
    using Key = WideKey<T>;
    using Limits = std::numeric_limits<Key>;
    Key low = Limits::max(), high = Limits::min();
    ForEach([&](Key key) { low = std::min(low, key), high = std::max(high, key); });
    while (low < high) {
      const Key middle = (low & high) + ((low ^ high) >> 1);
      Key below = low, above = high;
      int count = 0;
      ForEach([&](Key key) {
        count += key <= middle;
        below = key <= middle ? std::max(below, key) : below;
        above = key > middle ? std::min(above, key) : above;
      });
      count > rank ? high = below : low = above;
    }
    return low;
  }

  TFA_HOST_DEVICE int32_t FirstTap(WideKey<T> wanted) const {
    int32_t tap = 0, first = -1;
    ForEach([&](WideKey<T> key) {
      first = first < 0 && key == wanted ? tap : first;
      ++tap;
    });
    return first;
  }
};

template <typename Key>
TFA_HOST_DEVICE void Order(Key& low, Key& high) {
  const Key least = std::min(low, high);
  high = std::max(low, high);
  low = least;
}

// Among more than half of a window, neither extreme is its median. So this drops both from the
// first kCount keys, and takes in the last key that it has not seen, until three are left.
template <int kCount, int kUnseen, typename Key>
TFA_HOST_DEVICE Key ForgetExtremes(Key* keys) {
  TFA_UNROLL
  for (int i = 0; i < kCount / 2; ++i) Order(keys[i], keys[kCount - 1 - i]);
  TFA_UNROLL
  for (int i = 1; i < (kCount + 1) / 2; ++i) Order(keys[0], keys[i]);
  TFA_UNROLL
  for (int i = kCount / 2; i < kCount - 1; ++i) Order(keys[i], keys[kCount - 1]);
  if constexpr (kCount == 3) {
    return keys[1];
  } else {
    keys[0] = keys[kUnseen];
    return ForgetExtremes<kCount - 1, kUnseen - 1>(keys);
  }
}

// A square window of side kSide is selected from in registers; 0 stands for any other window.
template <typename T, int kSide>
struct MedianStep {
  Window window;
  Deferred<T> constant;
  const T* images;
  MedianOutputs<T> outputs;
  Divisor by_channels{window.channels}, by_width{window.columns.size}, by_height{window.rows.size};

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const auto [line, column] = by_width.Split(by_channels.Quotient(i));
    const WindowKeys<T> keys{window, images + i, by_height.Split(line).remainder, column, constant};
    WideKey<T> lower, upper;
    if constexpr (kSide > 0) {
      lower = upper = InRegisters(keys);
    } else {
      lower = keys.ByBisection((window.area() - 1) / 2);
      upper = window.area() % 2 ? lower : keys.ByBisection(window.area() / 2);
    }
    if (outputs.medians == nullptr) {
      outputs.lower_taps[i] = keys.FirstTap(lower);
      outputs.upper_taps[i] = upper == lower ? outputs.lower_taps[i] : keys.FirstTap(upper);
    } else {
      outputs.medians[i] =
          window.area() % 2 ? FromKey<T>(lower) : Midpoint(FromKey<T>(lower), FromKey<T>(upper));
    }
  }

  TFA_HOST_DEVICE WideKey<T> InRegisters(const WindowKeys<T>& keys) const {
    constexpr int kArea = kSide * kSide;
    // How far each row and column is from the output's own; kNone for the constant.
    constexpr int kNone = 1 << 30;
    int down[kSide], right[kSide];
    const bool interior = keys.IsInterior();
    TFA_UNROLL
    for (int k = 0; k < kSide; ++k) {
      down[k] = right[k] = k - kSide / 2;
      if (interior) continue;
      const int64_t y = window.rows.Source(keys.row + k),
                    x = window.columns.Source(keys.column + k);
      down[k] = y < 0 ? kNone : y - keys.row;
      right[k] = x < 0 ? kNone : x - keys.column;
    }
    WideKey<T> values[kArea];
    TFA_UNROLL
    for (int tap = 0; tap < kArea; ++tap) {
      const int y = down[tap / kSide], x = right[tap % kSide];
      values[tap] = y == kNone || x == kNone ? ToKey(keys.constant) : keys.Away(y, x);
    }
    return ForgetExtremes<kArea / 2 + 2, kArea - 1>(values);
  }
};

template <typename Launcher, typename T>
struct MedianFilterGpu {
  Launcher launcher;

  void Select(const Window& window, Deferred<T> constant, const T* images,
              const MedianOutputs<T>& outputs) const {
    if (window.empty()) return;
    const int64_t count = window.batch * window.rows.size * window.row_length();
    const int64_t side = window.rows.taps == window.columns.taps ? window.rows.taps : 0;
    if (side == 3)
      return launcher.ForEach(count, MedianStep<T, 3>{window, constant, images, outputs});
    if (side == 5)
      return launcher.ForEach(count, MedianStep<T, 5>{window, constant, images, outputs});
    launcher.ForEach(count, MedianStep<T, 0>{window, constant, images, outputs});
  }
};

}  // namespace tfa
