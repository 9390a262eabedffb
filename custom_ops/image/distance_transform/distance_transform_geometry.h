// The checked sizes of a batch of masks, and of their pixels.
#pragma once

#include <cmath>

#include "custom_ops/runtime/algorithms/images.h"

namespace tfa {

// Up to this a float holds every index, and within the spacings every sum of squares. The same
// limits are in tensorflow_addons/image/_masks/distance_transform_py.py.
constexpr int64_t kLongestSide = 1 << 24;
constexpr double kLeastSpacing = 1e-12, kGreatestSpacing = 1e9;

// An image has a depth of one.
struct Masks {
  int64_t batch, depth, height, width, channels;
  bool are_volumes;

  TFA_HOST_DEVICE int64_t row_length() const { return width * channels; }
  TFA_HOST_DEVICE int64_t plane_size() const { return height * row_length(); }
  TFA_HOST_DEVICE int64_t example_size() const { return depth * plane_size(); }
  TFA_HOST_DEVICE int64_t size() const { return batch * example_size(); }

  // Of the outermost spatial axis.
  TFA_HOST_DEVICE int64_t outer_side() const { return are_volumes ? depth : height; }
  TFA_HOST_DEVICE int64_t outer_stride() const { return are_volumes ? plane_size() : row_length(); }
};

inline Masks CheckMasks(const Shape& given) {
  Require(given.size() >= 2 && given.size() <= 5,
          "`images` must have rank 2, 3, 4 or 5, got shape ", given, ".");
  ElementCount(given);
  const bool are_volumes = given.size() == 5;
  Shape shape = are_volumes ? given : WithFourAxes(given, "images");
  if (!are_volumes) shape.insert(shape.begin() + 1, 1);
  Require(shape[1] <= kLongestSide && shape[2] <= kLongestSide && shape[3] <= kLongestSide,
          "`images` must be at most ", kLongestSide, " pixels deep, high and wide, got shape ",
          given, ".");
  return {shape[0], shape[1], shape[2], shape[3], shape[4], are_volumes};
}

// One example's spacing along the outermost axis, the height and the width.
struct Metric {
  double outer, down, across;
  double farthest;  // The distance in a channel without a zero.
};

// One for each example, or one for all.
struct Metrics {
  const Metric* metrics;
  int64_t count;

  TFA_HOST_DEVICE const Metric& operator[](int64_t example) const {
    return metrics[count == 1 ? 0 : example];
  }
};

// Where there is no zero, the distance is the diagonal: above every true one, yet safe to sum.
template <typename W>
std::vector<Metric> CheckSpacing(const Masks& masks, const Shape& shape, const W* spacing) {
  const int64_t axes = masks.are_volumes ? 3 : 2;
  Require(shape.empty() || shape == Shape{axes} || shape == Shape{1, axes} ||
              shape == Shape{masks.batch, axes},
          "`spacing` must be one number, or have shape [", axes, "] or [batch, ", axes,
          "], got shape ", shape, ".");
  std::vector<Metric> metrics(shape.size() == 2 ? shape[0] : 1);
  const int64_t sides[] = {masks.depth, masks.height, masks.width};
  for (Metric& metric : metrics) {
    double sizes[3] = {}, diagonal = 0;
    for (int axis = 3 - axes; axis < 3; ++axis, spacing += !shape.empty()) {
      Require(*spacing >= static_cast<W>(kLeastSpacing) && *spacing <= kGreatestSpacing,
              "`spacing` must hold sizes from 1e-12 to 1e9, got ", *spacing, ".");
      sizes[axis] = *spacing;
      diagonal += sides[axis] * sizes[axis] * sides[axis] * sizes[axis];
    }
    metric = {sizes[3 - axes], sizes[1], sizes[2], std::sqrt(diagonal)};
  }
  return metrics;
}

}  // namespace tfa
