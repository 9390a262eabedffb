#include "custom_ops/image/distance_transform/distance_gpu.h"
#include "custom_ops/image/distance_transform/distance_reference.h"
#include "custom_ops/runtime/cuda_testing.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuIsExact) {
  Gpu gpu;
  for (const DistanceCase& c : DistanceCases()) {
    FloatTypes::ForEach([&](auto tag) {
      auto* distances = gpu.Scratch<typename decltype(tag)::type>(c.images.size());
      DistanceOnGpu(CudaLauncher(gpu), c.planes, gpu.Upload(c.images), distances);
      c.Check(gpu.Download(distances, c.images.size()));
    });
  }
}

}  // namespace
}  // namespace tfa::testing
