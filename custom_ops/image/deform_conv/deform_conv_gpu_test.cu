#include "custom_ops/image/deform_conv/deform_conv_gpu.h"
#include "custom_ops/image/deform_conv/deform_conv_reference.h"
#include "custom_ops/runtime/testing/gpu.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesTheReference) {
  ForEachDeformCase([](auto tag, const auto& c) {
    Gpu gpu;
    c.Check(gpu, DeformConvGpu<CudaLauncher, typename decltype(tag)::type>{CudaLauncher(gpu)});
  });
}

}  // namespace
}  // namespace tfa::testing
