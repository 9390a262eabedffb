// The CPU loops. The boxes must have passed CheckBoxes, and there must be a channel.
#pragma once

#include "custom_ops/image/roi_align/roi_align_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
struct RoiAlignCpu {
  using W = Wide<T>;

  Threads threads;

  void Forward(const RoiGeometry& g, const T* images, Boxes<W> boxes, T* output) const;
  // Only where T is W.
  void Gradient(const RoiGeometry& g, Boxes<W> boxes, const W* gradients, W* images_gradient) const;
};

}  // namespace tfa
