#include "custom_ops/image/cutout/cutout_gpu.h"
#include "custom_ops/image/cutout/cutout_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddCutoutKernels<GpuBackend<CutoutGpu>>(library); }

}  // namespace tfa
