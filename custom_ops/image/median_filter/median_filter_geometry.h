// The median of each window, channel by channel. NaN sorts after every number.
#pragma once

#include "custom_ops/image/separable_filter/separable_filter_geometry.h"
#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

// The same limit is in tensorflow_addons/image/_filters/median_filter_op.py.
constexpr int64_t kLargestMedianArea = 1 << 20;

using MedianTypes = Types<uint8_t, int32_t, int64_t, Half, BFloat16, float, double>;

inline Window CheckMedianWindow(const Shape& images, const Shape& filter_shape, Padding padding) {
  const Window window = CheckWindow(images, "image", filter_shape, padding);
  Require(window.area() <= kLargestMedianArea, "`filter_shape` must cover at most ",
          kLargestMedianArea, " pixels, got ", filter_shape, ".");
  return window;
}

// Either the medians, or else the taps that hold the two middle values, which are one value if the
// window is odd. Taps count row by row, and the first of equal ones is named.
template <typename T>
struct MedianOutputs {
  T* medians = nullptr;
  int32_t *lower_taps = nullptr, *upper_taps = nullptr;
};

}  // namespace tfa
