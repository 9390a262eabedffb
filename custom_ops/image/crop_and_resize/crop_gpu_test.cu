#include "custom_ops/image/crop_and_resize/crop_gpu.h"
#include "custom_ops/image/crop_and_resize/crop_reference.h"
#include "custom_ops/runtime/cuda_testing.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesTheReference) {
  ForEachCropCase([](auto tag, const auto& c) {
    Gpu gpu;
    c.Check(gpu, CropGpu<CudaLauncher, typename decltype(tag)::type>{CudaLauncher(gpu)});
  });
}

}  // namespace
}  // namespace tfa::testing
