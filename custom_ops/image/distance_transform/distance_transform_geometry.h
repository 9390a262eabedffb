// The checked sizes of a batch of masks.
#pragma once

#include "custom_ops/runtime/algorithms/images.h"

namespace tfa {

// Up to this a float holds every index, and a double every sum of squares. The same limit is in
// tensorflow_addons/image/_masks/distance_transform_py.py.
constexpr int64_t kLongestSide = 1 << 24;

struct Planes {
  int64_t batch, height, width, channels;

  TFA_HOST_DEVICE int64_t row_length() const { return width * channels; }
  TFA_HOST_DEVICE int64_t size() const { return batch * height * row_length(); }
};

inline Planes CheckPlanes(const Shape& given) {
  const Shape shape = WithFourAxes(given, "images");
  Require(shape[1] <= kLongestSide && shape[2] <= kLongestSide, "`images` must be at most ",
          kLongestSide, " pixels high and wide, got shape ", given, ".");
  return {shape[0], shape[1], shape[2], shape[3]};
}

}  // namespace tfa
