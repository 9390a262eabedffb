// For tests: windows to try, and padding worked out the slow way.
#pragma once

#include <vector>

#include "custom_ops/image/separable_filter/separable_filter_geometry.h"

namespace tfa::testing {

inline int64_t Bounce(const Axis& axis, int64_t index) {
  const int64_t repeat = axis.padding == Padding::kSymmetric;
  while (index < 0 || index >= axis.size) {
    if (axis.padding == Padding::kConstant) return -1;
    if (axis.size == 1) return 0;
    index = index < 0 ? -index - repeat : 2 * (axis.size - 1) + repeat - index;
  }
  return index;
}

// The flat index of each tap of output `index`, row by row, or -1 for the constant.
inline std::vector<int64_t> TapsOf(const Window& w, int64_t index) {
  const int64_t channel = index % w.channels, x = index / w.channels % w.columns.size;
  const int64_t row = index / w.row_length(), y = row % w.rows.size;
  std::vector<int64_t> taps;
  for (int64_t i = 0; i < w.rows.taps; ++i) {
    for (int64_t j = 0; j < w.columns.taps; ++j) {
      const int64_t v = Bounce(w.rows, y + i - (w.rows.taps - 1) / 2);
      const int64_t u = Bounce(w.columns, x + j - (w.columns.taps - 1) / 2);
      taps.push_back(v < 0 || u < 0 ? -1
                                    : (row - y + v) * w.row_length() + u * w.channels + channel);
    }
  }
  return taps;
}

inline int64_t SizeOf(const Window& w) { return w.batch * w.rows.size * w.row_length(); }

template <typename Visit>
void ForEachPadding(const Shape& images, const Shape& filter_shape, Visit visit) {
  for (const Padding padding : {Padding::kConstant, Padding::kReflect, Padding::kSymmetric})
    visit(CheckWindow(images, "images", filter_shape, padding));
}

}  // namespace tfa::testing
