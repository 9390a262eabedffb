#include "custom_ops/losses/rnnt/rnnt_gpu.h"
#include "custom_ops/losses/rnnt/rnnt_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddRnntKernels<GpuBackend<RnntGpu>>(library); }

}  // namespace tfa
