#include "custom_ops/activations/activation/activation_gpu.h"
#include "custom_ops/activations/activation/activation_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddActivationKernels<GpuBackend<ActivationGpu>>(library); }

}  // namespace tfa
