#include "custom_ops/losses/soft_dtw/soft_dtw_gpu.h"
#include "custom_ops/losses/soft_dtw/soft_dtw_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddSoftDtwKernels<GpuBackend<SoftDtwGpu>>(library); }

}  // namespace tfa
