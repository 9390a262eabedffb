// The CPU loops.
#pragma once

#include "custom_ops/image/deform_conv/deform_conv_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
struct DeformConvCpu {
  using W = Wide<T>;

  Threads threads;

  void Columns(const DeformGeometry& g, const T* images, Deformation<const W> by, T* columns) const;
  void OffsetsGradient(const DeformGeometry& g, const T* images, Deformation<const W> by,
                       const T* upstream, Deformation<W> gradient) const;
  // The images must not be empty.
  void ImagesGradient(const DeformGeometry& g, Deformation<const W> by, const T* upstream,
                      W* gradient) const;
};

}  // namespace tfa
