// The CPU loops, for pixels of type T and coordinates of type Q.
#pragma once

#include "custom_ops/image/resampler/sampling_geometry.h"
#include "custom_ops/runtime/isa.h"
#include "custom_ops/runtime/threads.h"

namespace tfa {

template <Isa kIsa, typename T, typename Q>
struct SamplingLoops {
  static void Forward(const Threads& threads, const Sampling& s, const T* images,
                      const Q* coordinates, Fill<T> fill, T* output);
};

template <Isa kIsa, typename T, typename Q>
struct SamplingGradientLoops {
  static void ForImages(const Threads& threads, const Sampling& s, const Q* coordinates,
                        const T* upstream, T* gradient);
  // Not for transforms.
  static void ForPoints(const Threads& threads, const Sampling& s, const T* images,
                        const Q* coordinates, const T* upstream, Q* gradient);
};

}  // namespace tfa
