#include "custom_ops/image/grid_sample/grid_sample_gpu.h"
#include "custom_ops/image/grid_sample/grid_sample_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddGridSampleKernels<GpuBackend<GridSampleGpu>>(library); }

}  // namespace tfa
