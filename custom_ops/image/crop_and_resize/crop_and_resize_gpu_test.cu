#include "custom_ops/image/crop_and_resize/crop_and_resize_gpu.h"
#include "custom_ops/image/crop_and_resize/crop_and_resize_reference.h"
#include "custom_ops/runtime/testing/gpu.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesTheReference) {
  ForEachCropCase([](auto tag, const auto& c) {
    Gpu gpu;
    c.Check(gpu, CropAndResizeGpu<CudaLauncher, typename decltype(tag)::type>{CudaLauncher(gpu)});
  });
}

}  // namespace
}  // namespace tfa::testing
