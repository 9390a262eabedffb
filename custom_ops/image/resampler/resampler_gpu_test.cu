#include "custom_ops/image/resampler/resampler_gpu.h"
#include "custom_ops/image/resampler/resampler_reference.h"
#include "custom_ops/runtime/testing/gpu.h"

namespace tfa::testing {
namespace {

template <typename T, typename Q>
void RunOnGpu(Case<T, Q>& c) {
  Gpu gpu;
  c.Run(gpu, ResamplerGpu<CudaLauncher, T, Q>{CudaLauncher(gpu)});
}

TFA_TEST(GpuMatchesTheReferenceAndRepeatsItself) {
  for (const Sampling& s : EverySampling({2, 27, 29, 3}, 23, 31)) {
    Case<float, float> first(s), second = first;
    RunOnGpu(first);
    first.Check();
    RunOnGpu(second);
    TFA_EXPECT(first.for_images == second.for_images && first.for_points == second.for_points);
    Case<Half, float> half(s);
    RunOnGpu(half);
    half.Check();
  }
}

}  // namespace
}  // namespace tfa::testing
