#include "custom_ops/layers/correlation_cost/correlation_gpu.h"
#include "custom_ops/layers/correlation_cost/correlation_reference.h"
#include "custom_ops/runtime/cuda_testing.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesTheReference) {
  ForEachCorrelationCase([](auto tag, const auto& c) {
    Gpu gpu;
    c.Check(gpu, CorrelationGpu<CudaLauncher, typename decltype(tag)::type>{CudaLauncher(gpu)});
  });
}

}  // namespace
}  // namespace tfa::testing
