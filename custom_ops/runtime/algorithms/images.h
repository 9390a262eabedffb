// Images of rank 2, 3 or 4, seen as a batch.
#pragma once

#include "custom_ops/runtime/core/shape.h"

namespace tfa {

// Adds the axes that `shape` lacks of [batch, height, width, channels].
inline Shape WithFourAxes(Shape shape, const char* name) {
  Require(shape.size() >= 2 && shape.size() <= 4, "`", name,
          "` must have rank 2, 3 or 4, got shape ", shape, ".");
  ElementCount(shape);
  if (shape.size() == 2) shape.push_back(1);
  if (shape.size() == 3) shape.insert(shape.begin(), 1);
  return shape;
}

struct ImageBatch {
  int64_t batch, height, width, channels;

  TFA_HOST_DEVICE int64_t row_size() const { return width * channels; }
  TFA_HOST_DEVICE int64_t rows() const { return batch * height; }
  TFA_HOST_DEVICE int64_t size() const { return rows() * row_size(); }
};

inline ImageBatch CheckImageBatch(const Shape& shape, const char* name) {
  const Shape sizes = WithFourAxes(shape, name);
  return {sizes[0], sizes[1], sizes[2], sizes[3]};
}

// Elements for one thread, in work that is little more than a copy. A photo of 256 x 256 is one
// block: waking a thread costs more than it saves, and in a pipeline the other cores are busy.
constexpr int64_t kImageBlock = 1 << 18;

}  // namespace tfa
