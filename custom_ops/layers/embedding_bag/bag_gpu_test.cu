#include "custom_ops/layers/embedding_bag/bag_gpu.h"
#include "custom_ops/layers/embedding_bag/bag_reference.h"
#include "custom_ops/runtime/cuda_testing.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesTheReference) {
  ForEachBagCase([](auto tag, const auto& c) {
    Gpu gpu;
    c.Check(gpu, BagGpu<CudaLauncher, typename decltype(tag)::type>{CudaLauncher(gpu)});
  });
}

}  // namespace
}  // namespace tfa::testing
