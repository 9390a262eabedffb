// The shape that two images and a factor broadcast to.
#pragma once

#include <algorithm>

#include "custom_ops/runtime/core/schema.h"

namespace tfa {

// Sizes may be kUnknown.
inline Shape BlendedShape(const Shape& image1, const Shape& image2, const Shape& factor) {
  Shape result(std::max(std::max(image1.size(), image2.size()), factor.size()), 1);
  for (const Shape* operand : {&image1, &image2, &factor}) {
    auto merged = result.end() - operand->size();
    for (const int64_t size : *operand) {
      if (*merged == 1 || (*merged == kUnknown && size != 1)) *merged = size;
      Require(size == *merged || size == 1 || size == kUnknown,
              "The shapes of `image1`, `image2` and `factor` must broadcast, got ", image1, ", ",
              image2, " and ", factor, ".");
      ++merged;
    }
  }
  return result;
}

}  // namespace tfa
