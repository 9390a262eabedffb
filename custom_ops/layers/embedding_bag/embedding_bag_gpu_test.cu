#include "custom_ops/layers/embedding_bag/embedding_bag_gpu.h"
#include "custom_ops/layers/embedding_bag/embedding_bag_reference.h"
#include "custom_ops/runtime/testing/gpu.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesTheReference) {
  ForEachBagCase([](auto tag, const auto& c) {
    Gpu gpu;
    c.Check(gpu, EmbeddingBagGpu<CudaLauncher, typename decltype(tag)::type>{CudaLauncher(gpu)},
            /*pads=*/true);
  });
}

}  // namespace
}  // namespace tfa::testing
