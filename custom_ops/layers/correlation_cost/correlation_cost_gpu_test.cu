#include "custom_ops/layers/correlation_cost/correlation_cost_gpu.h"
#include "custom_ops/layers/correlation_cost/correlation_cost_reference.h"
#include "custom_ops/runtime/testing/gpu.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesTheReference) {
  ForEachCorrelationCase([](auto tag, const auto& c) {
    Gpu gpu;
    c.Check(gpu, CorrelationCostGpu<CudaLauncher, typename decltype(tag)::type>{CudaLauncher(gpu)});
  });
}

}  // namespace
}  // namespace tfa::testing
