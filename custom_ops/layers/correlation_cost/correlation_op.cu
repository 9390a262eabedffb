#include "custom_ops/layers/correlation_cost/correlation_gpu.h"
#include "custom_ops/layers/correlation_cost/correlation_kernels.h"

namespace tfa {

static const OnLoad registration(RegisterCorrelationKernels<GpuBackend<CorrelationGpu>>);

}  // namespace tfa
