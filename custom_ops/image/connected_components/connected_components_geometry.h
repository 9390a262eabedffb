// The checked sizes of a batch of images.
#pragma once

#include "custom_ops/runtime/core/shape.h"

namespace tfa {

struct Grid {
  int64_t size, height, width;
};

inline Grid CheckGrid(const Shape& shape) {
  RequireRank(shape, 3, "image");
  return {ElementCount(shape), shape[1], shape[2]};
}

}  // namespace tfa
