#include "custom_ops/layers/correlation_cost/correlation_cost_gpu.h"
#include "custom_ops/layers/correlation_cost/correlation_cost_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  AddCorrelationCostKernels<GpuBackend<CorrelationCostGpu>>(library);
}

}  // namespace tfa
