// The CPU loops. The boxes must have passed CheckBoxes, and there must be a channel.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
struct CropAndResizeCpu {
  using W = Wide<T>;

  Threads threads;

  void Forward(const CropGeometry& g, const T* image, Boxes<W> boxes, W fill, W* crops) const;
  void BoxesGradient(const CropGeometry& g, const T* image, Boxes<W> boxes, const W* gradients,
                     W* boxes_gradient) const;
  // Only where T is W.
  void ImageGradient(const CropGeometry& g, Boxes<W> boxes, const W* gradients,
                     W* image_gradient) const;
};

}  // namespace tfa
