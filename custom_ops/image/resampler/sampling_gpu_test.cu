#include "custom_ops/image/resampler/sampling_gpu.h"
#include "custom_ops/image/resampler/sampling_reference.h"
#include "custom_ops/runtime/cuda_testing.h"

namespace tfa::testing {
namespace {

template <typename T, typename Q>
void RunOnGpu(Case<T, Q>& c) {
  Gpu gpu;
  const CudaLauncher launcher(gpu);
  const T *images = gpu.Upload(c.images), *upstream = gpu.Upload(c.upstream);
  const Q* coordinates = gpu.Upload(c.coordinates);
  T *output = gpu.Upload(c.output), *for_images = gpu.Upload(c.for_images);
  Q* for_points = gpu.Upload(c.for_points);
  LaunchForward(launcher, c.s, images, coordinates, c.FillAt(gpu.Upload(c.fill)), output);
  LaunchForImages(launcher, c.s, coordinates, upstream, for_images);
  if (c.has_points()) LaunchForPoints(launcher, c.s, images, coordinates, upstream, for_points);
  c.output = gpu.Download(output, c.output.size());
  c.for_images = gpu.Download(for_images, c.for_images.size());
  c.for_points = gpu.Download(for_points, c.for_points.size());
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
