// The CPU loops. All boxes must be finite, no score NaN, and the result not empty.
#pragma once

#include "custom_ops/image/rotated_boxes/rotated_boxes_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename W>
struct RotatedBoxesCpu {
  Threads threads;

  void Iou(const IouGeometry& g, const W* rows, const W* columns, W* iou) const;
  // For the boxes of the rows.
  void IouGradient(const IouGeometry& g, const W* rows, const W* columns, const W* gradients,
                   W* rows_gradient) const;
  void Suppress(const SuppressionGeometry& g, SuppressionInputs<W> in, int32_t* selected) const;
};

}  // namespace tfa
