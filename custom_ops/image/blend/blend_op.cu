#include "custom_ops/image/blend/blend_gpu.h"
#include "custom_ops/image/blend/blend_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddBlendKernels<GpuBackend<BlendGpu>>(library); }

}  // namespace tfa
