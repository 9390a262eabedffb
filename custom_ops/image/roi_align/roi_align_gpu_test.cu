#include "custom_ops/image/roi_align/roi_align_gpu.h"
#include "custom_ops/image/roi_align/roi_align_reference.h"
#include "custom_ops/runtime/testing/gpu.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesTheReference) {
  ForEachRoiCase([](auto tag, const auto& c) {
    Gpu gpu;
    c.Check(gpu, RoiAlignGpu<CudaLauncher, typename decltype(tag)::type>{CudaLauncher(gpu)});
  });
}

}  // namespace
}  // namespace tfa::testing
