// The CPU loops, for pixels of type T and coordinates of type Q. An op's `simd.cc` instantiates
// them for its rule, from simd_loops.h.
#pragma once

#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/sampling/geometry.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename Rule, typename T, typename Q>
struct SamplerCpu {
  Threads threads;

  void Forward(const Sampling& s, const T* images, const Q* coordinates, Fill<T> fill,
               T* output) const;
  // The gradients, for floats only. Transforms have none for their points.
  void ForImages(const Sampling& s, const Q* coordinates, const T* upstream, T* gradient) const;
  void ForPoints(const Sampling& s, const T* images, const Q* coordinates, const T* upstream,
                 Q* gradient) const;
};

}  // namespace tfa
