// The levels that an image's values stand for.
#pragma once

#include <algorithm>

#include "custom_ops/runtime/algorithms/images.h"
#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

// A float holds every level. The same limit is in tensorflow_addons/image/_color/equalize_op.py.
constexpr int64_t kMostBins = 1 << 24;

// A value stands at level (value - low) * scale, from 0 to `top`.
struct Levels {
  int64_t top;
  double low = 0, scale = 1;
  bool has_range = false;
};

// Without a range, there are no more levels than T has.
template <typename T>
Levels CheckLevels(int64_t bins, const std::vector<double>& range) {
  Require(bins >= 2 && bins <= kMostBins, "`bins` must be from 2 to ", kMostBins, ", got ", bins,
          ".");
  if (range.empty()) {
    const int64_t highest = std::is_same_v<T, Half> ? 65504 : Widen(Narrow<T>(kMostBins));
    return {std::min(bins - 1, highest)};
  }
  Require(range.size() == 2 && range[0] < range[1] && std::isfinite(range[1] - range[0]),
          "`value_range` must be two finite numbers in rising order, got ", range, ".");
  return {bins - 1, range[0], (bins - 1) / (range[1] - range[0]), true};
}

}  // namespace tfa
