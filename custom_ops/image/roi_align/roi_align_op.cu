#include "custom_ops/image/roi_align/roi_align_gpu.h"
#include "custom_ops/image/roi_align/roi_align_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddRoiAlignKernels<GpuBackend<RoiAlignGpu>>(library); }

}  // namespace tfa
