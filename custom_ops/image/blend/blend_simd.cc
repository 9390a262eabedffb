// The compiler vectorises the usual case: two whole images and one factor.
#include "custom_ops/image/blend/blend_cpu.h"
#include "custom_ops/runtime/simd/simd.h"

namespace tfa {

template <Isa kIsa, typename T>
void BlendStretches(const BlendStep<T>& step, int64_t begin, int64_t end) {
  const Broadcast &first = step.first.layout, &second = step.second.layout;
  const Broadcast& factor = step.factor.layout;
  // Each is a product of the last sizes, so the shortest divides the others.
  const int64_t stretch = std::min(std::min(first.stretch(), second.stretch()), factor.stretch());
  for (int64_t i = begin, stop = begin - begin % stretch + stretch; i < end; stop += stretch) {
    const int64_t count = std::min(stop, end) - i;
    const T *a = step.first.At(i), *b = step.second.At(i);
    const float* f = step.factor.At(i);
    float* to = step.to + i;
    if (first.step() == 1 && second.step() == 1 && factor.step() == 0) {
      const float shared = *f;
      for (int64_t k = 0; k < count; ++k) to[k] = Mix(a[k], b[k], shared);
    } else {
      for (int64_t k = 0; k < count; ++k, a += first.step(), b += second.step(), f += factor.step())
        to[k] = Mix(*a, *b, *f);
    }
    i += count;
  }
}

template void BlendStretches<kThisIsa>(const BlendStep<uint8_t>&, int64_t, int64_t);
template void BlendStretches<kThisIsa>(const BlendStep<uint16_t>&, int64_t, int64_t);
template void BlendStretches<kThisIsa>(const BlendStep<Half>&, int64_t, int64_t);
template void BlendStretches<kThisIsa>(const BlendStep<BFloat16>&, int64_t, int64_t);
template void BlendStretches<kThisIsa>(const BlendStep<float>&, int64_t, int64_t);
template void BlendStretches<kThisIsa>(const BlendStep<double>&, int64_t, int64_t);

}  // namespace tfa
