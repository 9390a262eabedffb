#include "custom_ops/image/sharpness/sharpness_gpu.h"
#include "custom_ops/image/sharpness/sharpness_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddSharpnessKernels<GpuBackend<SharpnessGpu>>(library); }

}  // namespace tfa
