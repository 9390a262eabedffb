// The checked sizes of a batch of images.
#pragma once

#include "custom_ops/runtime/core/shape.h"

namespace tfa {

struct Grid {
  int64_t size, height, width;
};

inline Grid CheckGrid(const Shape& shape) {
  Require(shape.size() == 2 || shape.size() == 3, "`images` must have rank 2 or 3, got shape ",
          shape, ".");
  return {ElementCount(shape), shape[shape.size() - 2], shape.back()};
}

}  // namespace tfa
