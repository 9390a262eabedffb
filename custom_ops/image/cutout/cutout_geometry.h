// The checked sizes of a cutout.
#pragma once

#include "custom_ops/runtime/algorithms/broadcast.h"
#include "custom_ops/runtime/algorithms/images.h"

namespace tfa {

struct CutoutGeometry {
  ImageBatch images;
  int64_t mask_height, mask_width;
  int64_t offset_stride;  // 0 if the images share an offset.
  Broadcast paint;
};

// `mask_size` holds the values of that argument, and the others are shapes.
inline CutoutGeometry CheckCutout(const Shape& images, const Shape& mask_size, const Shape& offset,
                                  const Shape& paint) {
  const ImageBatch g = CheckImageBatch(images, "images");
  Require(mask_size.size() == 1 || mask_size.size() == 2,
          "`mask_size` must be one size or two, got ", mask_size, ".");
  for (const int64_t size : mask_size) {
    Require(size >= 0 && size % 2 == 0, "`mask_size` must be even and not negative, got ",
            mask_size, ".");
  }
  const bool shared = offset == Shape{2} || offset == Shape{1, 2};
  Require(shared || offset == Shape{g.batch, 2},
          "`offset` must have shape [2] or [batch, 2], got shape ", offset, ".");
  return {g, mask_size.front(), mask_size.back(), shared ? 0 : 2,
          Broadcast(paint, WithFourAxes(images, "images"), "constant_values")};
}

}  // namespace tfa
