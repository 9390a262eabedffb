#include "custom_ops/image/distance_transform/distance_transform_gpu.h"
#include "custom_ops/image/distance_transform/distance_transform_reference.h"
#include "custom_ops/runtime/testing/gpu.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuIsExact) {
  Gpu gpu;
  for (const DistanceCase& c : DistanceCases()) {
    FloatTypes::ForEach([&](auto tag) {
      using T = typename decltype(tag)::type;
      c.Check<T>(gpu, DistanceTransformGpu<CudaLauncher, Wide<T>>{CudaLauncher(gpu)});
    });
  }
}

}  // namespace
}  // namespace tfa::testing
