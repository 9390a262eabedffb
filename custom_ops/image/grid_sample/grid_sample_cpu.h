// The CPU loops, with the methods of ResamplerCpu. P is Wide<T>.
#pragma once

#include "custom_ops/image/grid_sample/grid_sample_geometry.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T, typename P>
struct GridSampleCpu {
  Threads threads;

  void Forward(const GridSampling& s, const T* images, const P* coordinates, Fill<T> fill,
               T* output) const;
  // The gradients, for floats only.
  void ForImages(const GridSampling& s, const P* coordinates, const T* upstream, T* gradient) const;
  void ForPoints(const GridSampling& s, const T* images, const P* coordinates, const T* upstream,
                 P* gradient) const;
};

}  // namespace tfa
